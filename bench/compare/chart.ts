import { format } from '../rig/task.js';
import { type Row, SYSTEM_NAMES, SYSTEMS } from './targets.js';

const COLOURS = { ours: '#0969da', java: '#bc4c00', bullmq: '#8c959f' } as const;
const [COLUMNS, PANEL_WIDTH, PANEL_HEIGHT, BAR_WIDTH, MARGIN] = [3, 290, 96, 200, 20];

const text = (x: number, y: number, words: string): string => `<text x="${x}" y="${y}">${words}</text>`;
const bar = (x: number, y: number, width: number, fill: string): string =>
  `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="13" rx="2" fill="${fill}"/>`;

function panel({ label, values }: Row, index: number): string {
  const x = MARGIN + (index % COLUMNS) * PANEL_WIDTH;
  const y = 64 + Math.floor(index / COLUMNS) * PANEL_HEIGHT;
  const largest = Math.max(...Object.values(values));
  const bars = SYSTEM_NAMES.filter((name) => name in values).map((name, line) => {
    const [top, width] = [y + 9 + line * 18, Math.max(1, Math.round((values[name]! / largest) * BAR_WIDTH))];
    return bar(x, top, width, COLOURS[name]) + text(x + width + 6, top + 11, format(values[name]));
  });
  return `<g font-weight="600">${text(x, y, label)}</g>${bars.join('')}`;
}

/** A panel, on a scale of its own, for each row that compares ours with a peer. */
export function drawChart(rows: Row[]): string {
  const compared = rows.filter(({ ratios, label }) => Object.keys(ratios).length > 0 && !label.includes('missed'));
  const [width, height] = [MARGIN + COLUMNS * PANEL_WIDTH, 50 + Math.ceil(compared.length / COLUMNS) * PANEL_HEIGHT];
  const legend = SYSTEM_NAMES.map((name, index) => {
    const x = MARGIN + index * 150;
    return bar(x, 16, 13, COLOURS[name]) + text(x + 19, 27, SYSTEMS[name]);
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    `<title>${Object.values(SYSTEMS).join(', ')}, side by side</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...legend,
    text(MARGIN + 450, 27, 'Shorter is better, except for runs a second.'),
    ...compared.map(panel),
    '</svg>\n',
  ].join('\n');
}
