// A process of its own. Each line on standard input is a process group to guard, or its negative to release it.
// The kernel closes that pipe however the application dies, and then the guarded groups are killed.
import { createInterface } from 'node:readline';
import { killGroup } from './kill-group.js';

const guarded = new Set<number>();

// A supervisor may signal every process of the service while the application is still draining.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const id = Number(line);
    if (id > 0) guarded.add(id);
    else guarded.delete(-id);
  })
  .on('close', () => guarded.forEach((id) => killGroup(id, 'SIGKILL')));
