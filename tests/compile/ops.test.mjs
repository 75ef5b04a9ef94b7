// Every op in every dtype that it takes, replayed on other values than it was recorded on.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as tf from 'tilewise';
import {seeded, sizeOf} from '../support/index.mjs';
import {TABLE} from '../support/op-table.mjs';
import {assertSame, warningsOf} from './programs.mjs';

/** These read their operands in JavaScript, or give shapes that depend on them. */
const UNCOMPILED =
  /^(string\.|image\.nonMax|ragged|sparse\.sparse(Fill|Segment)|allClose$|unique$|booleanMask$|nonzero$|broadcastArgs$)/;

const tensorsIn = (result) => (result instanceof tf.Tensor ? [result] : Object.values(result).flatMap(tensorsIn));

function make(values, shape, dtype) {
  if (dtype === 'complex64') return tf.tensor(values, shape).cast(dtype);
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
  const compiled = tf.compile((...operands) =>
    tensorsIn(
      TABLE[name].call(
        op,
        sourceOf(() => operands.shift()),
      ),
    ),
  );
  const [[first], [second, want]] = [operandsFor(1), operandsFor(2)];
  const warnings = warningsOf(() => {
    compiled(...first);
    compiled(...second).forEach((got, i) =>
      assertSame(got, want[i], /float|complex/.test(got.dtype) && 1e-3, `${dtype} result ${i}`),
    );
  });
  tf.dispose([first, second]);
  compiled.dispose();
  if (dtype !== 'string' && !UNCOMPILED.test(name)) assert.deepEqual(warnings, [], dtype);
}

// An asynchronous op has no place in `tidy`, and so none in `compile`.
for (const name of Object.keys(TABLE).filter((each) => !each.endsWith('Async'))) {
  test(name, () => {
    for (const dtype of TABLE[name].dtypes) tf.tidy(() => check(name, dtype));
    assert.equal(tf.memory().numBytes, 0);
  });
}
