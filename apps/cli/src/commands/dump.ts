import type { GlobalOptions } from '../arguments.js';
import { withOperations } from '../connect.js';
import { oneLine, print } from '../output/print.js';

export function dump(options: GlobalOptions, job: string): Promise<void> {
  return withOperations(options, { history: false }, async (operations) => {
    const nodes = await operations.dump(job);
    const lines = Object.entries(nodes).map(([path, data]) => oneLine(data ? `${path} | ${data}` : path));
    print(options, nodes, () => lines.join('\n'));
  });
}
