interface Entry<T> {
  key: readonly number[];
  value: T;
  /** The entry before it with the same hash. */
  next: Entry<T> | undefined;
}

export function sameItems(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return false;
  return a.length === b.length;
}

/** A map whose keys are lists of numbers. Joining them into strings would take most of the time of planning. */
export class Table<T> {
  readonly #byHash = new Map<number, Entry<T>>();

  /** The value for `key`, which `make` supplies the first time. */
  get(key: readonly number[], make: () => T): T {
    let hash = 0;
    // The product lets a fraction count too.
    for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ (hash >>> 15) ^ key[i] ^ (key[i] * 4093), 0x2c1b3c6d);
    hash >>>= 2;
    const next = this.#byHash.get(hash);
    for (let entry = next; entry; entry = entry.next) if (sameItems(entry.key, key)) return entry.value;
    const value = make();
    this.#byHash.set(hash, {key, value, next});
    return value;
  }
}
