import type { Redis } from 'ioredis';
import type { Connection, RowDataPacket } from 'mysql2/promise';

/** The SKUs on which the two servers disagree. Latin-1 maps each byte to one character, so nothing is merged. */
export async function differences(redis: Redis, mysql: Connection, warehouses: string[]): Promise<string[]> {
  const found: string[] = [];
  for (const warehouse of warehouses) {
    const sql = 'SELECT sku, quantity FROM stock WHERE warehouse = ?';
    const [rows] = await mysql.query<RowDataPacket[]>(sql, [warehouse]);
    const stored = new Map<string, string>(rows.map(({ sku, quantity }) => [sku.toString('latin1'), `${quantity}`]));
    const key = `stock:${warehouse}`;
    const [fields, quantities] = await Promise.all([redis.hkeysBuffer(key), redis.hvals(key)]);
    for (const [index, field] of fields.entries()) {
      const [sku, quantity] = [field.toString('latin1'), quantities[index]];
      if (stored.get(sku) !== quantity) found.push(`${warehouse}/${sku}: ${stored.get(sku)}, not ${quantity}`);
      stored.delete(sku);
    }
    for (const sku of stored.keys()) found.push(`${warehouse}/${sku}: not in Redis`);
  }
  return found;
}
