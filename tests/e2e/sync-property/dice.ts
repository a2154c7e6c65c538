import { createHash } from "node:crypto";

/** The same choices for the same seed. */
export class Dice {
  private readonly seed: string;
  private rolls = 0;

  constructor(seed: string) {
    this.seed = seed;
  }

  below(bound: number): number {
    const digest = createHash("sha256").update(`${this.seed} ${this.rolls++}`).digest();
    return digest.readUInt32BE() % bound;
  }

  oneIn(times: number): boolean {
    return this.below(times) === 0;
  }

  /** Undefined if there are no items. */
  pick<Item>(items: Item[]): Item {
    return items[this.below(items.length || 1)];
  }

  /** From `least` to `most` results. */
  repeat<Item>(least: number, most: number, make: () => Item): Item[] {
    return Array.from({ length: least + this.below(most - least + 1) }, make);
  }
}
