import { createHash } from 'node:crypto';

/** Seeded choices. Each source of faults has dice of its own, so its sequence does not depend on timing. */
export class Dice {
  private throws = 0;

  constructor(
    private readonly seed: number,
    private readonly name: string,
  ) {}

  /** Both ends are included. */
  between(least: number, most: number): number {
    const digest = createHash('sha256').update(`${this.seed} ${this.name} ${this.throws++}`).digest();
    return Math.round(least) + (digest.readUInt32BE() % (Math.round(most - least) + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]!;
  }

  /** Deals the whole deck before any card comes again, so that even a short round meets most kinds. */
  *deal<Card>(deck: readonly Card[]): Generator<Card, never> {
    for (;;) {
      for (const left = [...deck]; left.length > 0;) yield left.splice(this.between(0, left.length - 1), 1)[0]!;
    }
  }
}
