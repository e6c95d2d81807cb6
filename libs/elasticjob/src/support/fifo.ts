/** First in, first out. An array's own `shift` copies everything once the array is large. */
export class Fifo<Item> {
  private items: Item[] = [];
  private head: number = 0;

  push(item: Item): void {
    this.items.push(item);
  }

  peek(): Item | undefined {
    return this.items[this.head];
  }

  shift(): Item | undefined {
    const item = this.items[this.head];
    if (++this.head * 2 >= this.items.length) {
      this.items = this.items.slice(this.head);
      this.head = 0;
    }
    return item;
  }

  toArray(): Item[] {
    return this.items.slice(this.head);
  }
}
