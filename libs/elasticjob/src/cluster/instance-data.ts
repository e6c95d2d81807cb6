// An instance's node under a job. Java's parser refuses any key but its own, so the declaration rides in a comment.
import type { JobSettings } from '../config/job-settings.js';
import { unicodeEscape } from '../support/unicode-escape.js';

const DECLARATION = '# declares: ';

export function encodeInstanceData(instanceId: string, serverIp: string, declared: JobSettings | undefined): string {
  const lines = `jobInstanceId: ${instanceId}\nserverIp: ${serverIp}\n`;
  if (!declared) return lines;
  // YAML allows few characters beyond ASCII in a comment, and some of them end the line.
  return `${lines}${DECLARATION}${JSON.stringify(declared).replace(/[^ -~]/g, unicodeEscape)}\n`;
}

/** As JSON text. */
export function declarationIn(data: string): string | undefined {
  return data
    .split('\n')
    .find((line) => line.startsWith(DECLARATION))
    ?.slice(DECLARATION.length);
}
