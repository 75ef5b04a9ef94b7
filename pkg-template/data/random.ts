/** Removes any item of a list whose order does not matter. */
export function takeRandom<T>(items: T[], random: () => number): T {
  const index = Math.floor(random() * items.length);
  const item = items[index];
  items[index] = items[items.length - 1];
  items.pop();
  return item;
}
