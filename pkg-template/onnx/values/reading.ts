// Reads the values that a shape or a branch depends on. Unless they are small, `compile` must then run what it has put off.
import {refuse} from '../../core/errors.js';
import {plain} from './layout.js';
import {Small, type Element} from './small.js';
import {elementsOf, type Value} from './value.js';

/** Longer lists are data, which an op does not take as its settings. */
const MAX_READ = 2 ** 24;

function elements(x: Value): readonly Element[] {
  if (x instanceof Small) return x.values;
  if (x.dtype === 'string') refuse('an input must hold numbers, got strings');
  if (x.size > MAX_READ) refuse(`an input of ${x.size} elements is past the limit of ${MAX_READ} for this op`);
  return elementsOf(plain(x));
}

export const numbersIn = (x: Value): number[] => elements(x).map(Number);

export function wholesIn(x: Value, name: string): number[] {
  const numbers = numbersIn(x);
  return numbers.every(Number.isInteger) ? numbers : refuse(`${name} must hold whole numbers, got ${x.dtype}`);
}

export function elementIn(x: Value, name: string): Element {
  return x.size === 1 ? elements(x)[0] : refuse(`${name} must have one element, got shape [${x.shape}]`);
}

export const numberIn = (x: Value, name: string): number => Number(elementIn(x, name));
