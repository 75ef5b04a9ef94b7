// The arrays and plain objects in which a compiled function takes and gives its tensors.

/** Also true of those from another realm. */
export function isPlainObject(value: object): value is Record<string, unknown> {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export const isContainer = (value: unknown): value is unknown[] | Record<string, unknown> =>
  typeof value === 'object' && value !== null && (Array.isArray(value) || isPlainObject(value));

/**
 * `value` with each leaf replaced, in a fixed order. A container is copied only if something in it changes, or `copiesAll` is set.
 * One that holds itself is a leaf where it comes again.
 */
export function mapLeaves(value: unknown, replace: (leaf: unknown) => unknown, copiesAll = false): unknown {
  const path: unknown[] = [];
  function visit(item: unknown): unknown {
    if (!isContainer(item) || path.includes(item)) return replace(item);
    path.push(item);
    const items = Array.isArray(item) ? item : Object.values(item);
    const replaced = items.map(visit);
    path.pop();
    if (!copiesAll && replaced.every((each, at) => Object.is(each, items[at]))) return item;
    return Array.isArray(item) ? replaced : Object.fromEntries(Object.keys(item).map((key, at) => [key, replaced[at]]));
  }
  return visit(value);
}

export function leavesOf(value: unknown): unknown[] {
  const leaves: unknown[] = [];
  mapLeaves(value, (leaf) => {
    leaves.push(leaf);
    return leaf;
  });
  return leaves;
}
