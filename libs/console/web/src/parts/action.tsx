import type { ReactNode } from 'react';
import { type Change, useChange } from '../api/hooks.js';
import { FormDialog } from '../dialogs/dialog.js';
import { useText } from '../shell/preferences.js';
import { useWorkspace } from '../shell/workspace.js';

interface ActionProps {
  readonly label: string;
  readonly icon?: ReactNode;
  readonly look?: 'primary' | 'danger' | 'small';
  /** Why it cannot be done. */
  readonly refusal?: string;
  /** Sent at once, or after the `confirm` question. */
  readonly change?: Change;
  readonly confirm?: string;
  readonly onDone?: () => void;
  /** Opened in place of a change. */
  readonly dialog?: ReactNode;
}

/** A button that changes the cluster. When it cannot, it still takes focus, and a press says why. */
export function Action({ label, icon, look, change, confirm, dialog, onDone, ...props }: ActionProps): ReactNode {
  const text = useText();
  const { isOperator, show, announce } = useWorkspace();
  const { mutateAsync, isPending } = useChange();
  const refusal = isOperator ? props.refusal : text.operatorsOnly;

  function press(): void {
    if (refusal) return announce(refusal, 'bad');
    if (!change) return show(dialog);
    if (confirm) {
      return show(
        <FormDialog title={label} submit={label} change={change} onDone={onDone} danger={look !== 'primary'}>
          <p>{confirm}</p>
        </FormDialog>,
      );
    }
    mutateAsync(change).then(
      () => announce(text.done),
      (error: Error) => announce(error.message || text.noAnswer, 'bad'),
    );
  }

  return (
    <button
      type="button"
      className={look}
      aria-disabled={!!refusal}
      aria-busy={isPending}
      title={refusal}
      onClick={press}
    >
      {icon} {label}
    </button>
  );
}
