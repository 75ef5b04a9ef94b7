/** A list that grows and shrinks at both ends in constant time, which `Array.prototype.shift` does not promise. */
export class Deque<T> {
  /** A ring, whose length is a power of two. */
  #slots: (T | undefined)[] = new Array(8);
  #first = 0;
  length = 0;

  #slot(index: number): number {
    return (this.#first + index) & (this.#slots.length - 1);
  }

  #makeRoom(): void {
    if (this.length < this.#slots.length) return;
    this.#slots = Array.from({length: 2 * this.length}, (_, i) => (i < this.length ? this.at(i) : undefined));
    this.#first = 0;
  }

  /** The item `index` places from the front, which must exist. */
  at(index: number): T {
    return this.#slots[this.#slot(index)] as T;
  }

  push(item: T): void {
    this.#makeRoom();
    this.#slots[this.#slot(this.length++)] = item;
  }

  unshift(item: T): void {
    this.#makeRoom();
    this.#first = this.#slot(-1);
    this.#slots[this.#first] = item;
    this.length++;
  }

  /** Removes the first item, which must exist. */
  shift(): T {
    const item = this.at(0);
    this.#slots[this.#first] = undefined;
    this.#first = this.#slot(1);
    this.length--;
    return item;
  }

  /** Removes every item. */
  drain(): T[] {
    return Array.from({length: this.length}, () => this.shift());
  }
}
