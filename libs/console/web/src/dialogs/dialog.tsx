import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { type Change, useChange } from '../api/hooks.js';
import { Notice } from '../parts/notice.js';
import { useText } from '../shell/preferences.js';
import { useWorkspace } from '../shell/workspace.js';

interface DialogProps {
  readonly title: string;
  readonly wide?: boolean;
  readonly children: ReactNode;
}

/** The browser's own modal, which traps focus, closes on Escape and hands focus back. */
export function Dialog({ title, wide, children }: DialogProps): ReactNode {
  const text = useText();
  const { show } = useWorkspace();
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector('input')?.focus();
  }, []);
  return (
    <dialog ref={dialog} className={wide ? 'wide' : undefined} aria-labelledby={id} onClose={() => show()}>
      <header>
        <h2 id={id}>{title}</h2>
        <button className="quiet" aria-label={text.close} onClick={() => dialog.current?.close()}>
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  readonly submit: string;
  readonly danger?: boolean;
  /** Undefined while the form is not ready to send. */
  readonly change: Change | undefined;
  readonly done?: string;
  readonly onDone?: () => void;
}

/** Stays open, with what was typed, when the change is refused. */
export function FormDialog({ submit, danger, change, done, onDone, children, ...dialog }: FormDialogProps): ReactNode {
  const text = useText();
  const { announce } = useWorkspace();
  const { mutate, isPending, error } = useChange();
  const form = useRef<HTMLFormElement>(null);
  const close = (): void => form.current?.closest('dialog')?.close();
  const onSuccess = (): void => {
    close();
    announce(done ?? text.done);
    onDone?.();
  };
  return (
    <Dialog {...dialog}>
      <form
        ref={form}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (change) mutate(change, { onSuccess });
        }}
      >
        {children}
        {error && <Notice tone="bad">{error.message || text.noAnswer}</Notice>}
        <footer>
          <button type="button" onClick={close}>
            {text.close}
          </button>
          <button className={danger ? 'primary danger' : 'primary'} disabled={!change || isPending}>
            {submit}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
