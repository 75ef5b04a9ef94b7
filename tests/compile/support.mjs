// What the tests of the rules of `compile` share.
import * as tf from 'tilewise';

/** Runs `body` on the compiled `fn`, whose `runs` counts the runs of `fn`. */
export function withCompiled(fn, body, {compile = tf.compile, ...options} = {}) {
  const compiled = compile(function (...args) {
    compiled.runs++;
    return fn.apply(this, args);
  }, options);
  compiled.runs = 0;
  try {
    return body(compiled);
  } finally {
    compiled.dispose();
  }
}

/** Enough calls for a function to be run op by op, planned, and run by its plan. */
export const CALLS = [1, 2, 3, 4];

export const vector = (...values) => tf.tensor(values);
export const ints = (...values) => tf.tensor(values, undefined, 'int32');

/** A tensor too large to be computed on the side when it is read. */
export const wide = (value) => tf.fill([64], value);
