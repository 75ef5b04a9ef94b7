// Every op in every dtype that it takes, run op by op and then by a plan, on other values each time.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as tf from 'tilewise';
import {seeded, sizeOf} from '../support/index.mjs';
import {TABLE} from '../support/op-table.mjs';
import {assertSame, largestFinite} from './programs.mjs';

/** These read their operands in JavaScript, or give shapes that depend on them. Any other op must wait until the end. */
const READS_VALUES =
  /^(string\.|image\.nonMax|ragged|sparse\.sparse(Fill|Reshape|Segment)|allClose$|convolve$|correlate$|unique$|booleanMask$|nonzero$|broadcastArgs$)/;

const tensorsIn = (result) => (result instanceof tf.Tensor ? [result] : Object.values(result).flatMap(tensorsIn));

function make(values, shape, dtype) {
  if (dtype.startsWith('complex')) return tf.tensor(values, shape).cast(dtype);
  return tf.tensor(dtype === 'string' ? values.map(String) : values, shape, dtype);
}

/** The source of operands that a call in the table takes, which hands out the results of `next`. */
const sourceOf = (next) => Object.assign((...shape) => next(shape), {of: (nested) => next(undefined, nested)});

function check(name, dtype) {
  const op = name.split('.').reduce((scope, key) => scope[key], tf);
  const [low, high] = dtype === 'bool' ? [0, 1] : [/^(u|string)/.test(dtype) ? 0 : -3, 7];
  function operandsFor(seed) {
    const [random, operands] = [seeded(seed), []];
    const next = (shape, nested) => {
      const values = shape ? Array.from({length: sizeOf(shape)}, () => random.int(low, high)) : [nested].flat(2);
      return operands[operands.push(tf.keep(make(values, shape ?? tf.tensor(nested).shape, dtype))) - 1];
    };
    return [operands, tensorsIn(TABLE[name].call(op, sourceOf(next)))];
  }
  let computedEarly;
  const compiled = tf.compile((...operands) => {
    const given = new Set(operands);
    const source = sourceOf(() => operands.shift());
    const results = tensorsIn(TABLE[name].call(op, source));
    computedEarly = results.some((result) => result.size > 0 && result.handle > 0 && !given.has(result));
    return results;
  });
  const calls = [compiled, (...operands) => compiled.profile(...operands).result];
  calls.forEach((call, at) => {
    const [operands, want] = operandsFor(1 + at);
    const got = call(...operands);
    assert.equal(got.length, want.length);
    want.forEach((x, i) =>
      assertSame(got[i], x, /float|complex/.test(x.dtype) && 1e-5 * largestFinite([x]), `${dtype} result ${i}`),
    );
    tf.dispose(operands);
  });
  const isOneTrace = !compiled.explain().includes('once values have been read');
  compiled.dispose();
  if (dtype !== 'string' && !READS_VALUES.test(name)) assert.ok(isOneTrace && !computedEarly, `${dtype} reads values`);
}

// An asynchronous op has no place in `tidy`, and so none in `compile`.
for (const name of Object.keys(TABLE).filter((each) => !each.endsWith('Async'))) {
  test(name, () => {
    for (const dtype of TABLE[name].dtypes) tf.tidy(() => check(name, dtype));
    assert.equal(tf.memory().numBytes, 0);
  });
}
