import {Refusal} from '../runtime/refusal.js';

export {Refusal};

/** The refusal of a deferred op. It keeps that op's name, although another may be running when it is found. */
export class LateRefusal extends Refusal {}

export function refuse(reason: string): never {
  throw new Refusal(reason);
}

/** Refuses the argument `name`, saying what it should have been and what it was. */
export function expected(name: string, wanted: string, value: unknown): never {
  refuse(`${name} must be ${wanted}, got ${describe(value)}`);
}

/** Whether `value` is one of tfjs's tensors, whose class ours knows nothing of. */
export const isTfjsTensor = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && 'dataId' in value && 'dataSync' in value;

/** @internal The key under which a class with no `Symbol.toStringTag` names itself in messages. */
export const KIND = Symbol();

/** A short description of any value, which calls none of the value's own methods. */
export function describe(value: unknown, depth = 0): string {
  if (typeof value === 'string') return `'${value.length > 40 ? `${value.slice(0, 40)}...` : value}'`;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) {
    const shown = depth < 2 ? Math.min(value.length, 16) : 0;
    const items = Array.from({length: shown}, (_, i) => describe(value[i], depth + 1));
    return `[${(shown < value.length ? [...items, '...'] : items).join()}]`;
  }
  if (isTfjsTensor(value)) {
    return `a tfjs tensor${depth ? '' : " (convert it with tilewise's tensor(x.dataSync(), x.shape, x.dtype))"}`;
  }
  const kind = (value as {[KIND]?: string})[KIND] ?? Object.prototype.toString.call(value).slice('[object '.length, -1);
  return kind === 'Object' ? 'an object' : `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
}
