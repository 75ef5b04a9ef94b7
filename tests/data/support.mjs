import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {test as nodeTest} from 'node:test';
import * as tf from 'tilewise';

export const vectorFile = (name, encoding) => readFileSync(new URL(`../vectors/${name}`, import.meta.url), encoding);

export const live = () => tf.memory().numTensors;

/** An async test, which fails if a tensor outlives it. What it passes to `own` is disposed of for it. */
export function test(name, body) {
  nodeTest(name, async () => {
    const [before, owned] = [live(), []];
    await body((value) => owned[owned.push(value) - 1]);
    tf.dispose(owned);
    assert.equal(live(), before, 'live tensors');
  });
}

/** `element` with nested arrays in place of its tensors, which are disposed of. */
export function drained(element) {
  const plain = (value) => {
    if (value instanceof tf.Tensor) return value.arraySync();
    if (Array.isArray(value)) return value.map(plain);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
  };
  const result = plain(element);
  tf.dispose(element);
  return result;
}

export const valuesOf = async (dataset) => drained(await dataset.toArray());

export const range = (length) => Array.from({length}, (_, i) => i);

/** Resolves once every promise that can settle has. */
export const nextTurn = () => new Promise((resolve) => setImmediate(resolve));
