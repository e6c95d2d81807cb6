import { type ReactNode, useState } from 'react';
import { useChange } from '../api/hooks.js';
import type { Session } from '../api/types.js';
import logo from '../logo.svg';
import { Input } from '../parts/fields.js';
import { Failure, Notice } from '../parts/notice.js';
import { PreferenceButtons } from '../shell/preference-buttons.js';
import { useText } from '../shell/preferences.js';

function PasswordForm(): ReactNode {
  const text = useText();
  const [name, setName] = useState('');
  const [password, setPassword] = useState('');
  const { mutate, isPending, error } = useChange();
  const refusals: Record<string, string> = { UNAUTHENTICATED: text.wrongPassword, TOO_MANY_LOGINS: text.tooManyLogins };
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        mutate({ route: 'login', body: { name, password } });
      }}
    >
      <Input label={text.userName} value={name} onChange={setName} autoComplete="username" autoFocus required />
      <Input
        label={text.password}
        type="password"
        value={password}
        onChange={setPassword}
        autoComplete="current-password"
        required
      />
      {error && (refusals[error.code] ? <Notice tone="bad">{refusals[error.code]}</Notice> : <Failure error={error} />)}
      <button className="primary" disabled={isPending}>
        {text.logIn}
      </button>
    </form>
  );
}

export function LoginPage({ session }: { session: Session }): ReactNode {
  const text = useText();
  return (
    <main className="login">
      <div className="card stack">
        <h1 className="brand">
          <img src={logo} alt="" /> ElasticJob
        </h1>
        {session.passwords ? <PasswordForm /> : <Notice tone="info">{text.useLoginLink}</Notice>}
      </div>
      <div className="buttons">
        <PreferenceButtons />
      </div>
    </main>
  );
}
