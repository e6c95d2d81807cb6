import { Socket } from 'node:net';
import type Nodemailer from 'nodemailer';
import type { EmailOptions } from '../../config/alert-options.js';
import { importOptional } from '../../support/optional-package.js';
import { messageFor } from '../alert-text.js';
import type { Channel } from './channel.js';

const STARTTLS_PORTS: readonly (number | undefined)[] = [25, 587];
const SILENCE_MILLISECONDS = 10_000;

export async function emailChannel(options: EmailOptions): Promise<Channel> {
  const { default: nodemailer } = await importOptional<{ default: typeof Nodemailer }>(
    'nodemailer',
    'Alerting by e-mail',
  );
  const { host, port, username, password, from, to, cc, bcc } = options;
  const trusted = options.sslTrust?.split(/\s+/).some((name) => name === '*' || name === host);
  const server = {
    host,
    port,
    secure: options.useSsl ?? !STARTTLS_PORTS.includes(port),
    auth: username === undefined ? undefined : { user: username, pass: password },
    tls: { rejectUnauthorized: !trusted },
    connectionTimeout: SILENCE_MILLISECONDS,
    greetingTimeout: SILENCE_MILLISECONDS,
    socketTimeout: SILENCE_MILLISECONDS,
  };
  return {
    name: `e-mail through ${host}`,
    destination: [options.subject, ...[...to, ...cc, ...bcc].sort()].join(),
    readByPeople: true,
    async send(alerts, signal): Promise<void> {
      const { title, text } = messageFor(alerts);
      // With a socket of our own, shutdown can end a delivery that hangs.
      const socket = new Socket();
      const abort = (): void => void socket.destroy();
      signal.addEventListener('abort', abort);
      await nodemailer
        .createTransport({ ...server, socket })
        .sendMail({ from, to, cc, bcc, subject: options.subject ?? title, text })
        .finally(() => signal.removeEventListener('abort', abort));
    },
  };
}
