// An instance's node under a job. Java's parser refuses any key but its own, so the declaration rides in a comment.
import type { JobSettings } from '../config/job-settings.js';

const DECLARATION = '# declares: ';

export function encodeInstanceData(instanceId: string, serverIp: string, declared: JobSettings | undefined): string {
  const lines = `jobInstanceId: ${instanceId}\nserverIp: ${serverIp}\n`;
  if (!declared) return lines;
  // YAML allows few characters beyond ASCII in a comment, and some of them end the line.
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${lines}${DECLARATION}${JSON.stringify(declared).replace(/[^ -~]/g, escape)}\n`;
}

/** As JSON text. */
export function declarationIn(data: string): string | undefined {
  return data
    .split('\n')
    .find((line) => line.startsWith(DECLARATION))
    ?.slice(DECLARATION.length);
}
