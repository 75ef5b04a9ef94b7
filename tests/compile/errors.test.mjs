// An error in a compiled function names its op, leaks nothing, and leaves variables as it would uncompiled.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, test} from '../support/index.mjs';
import {CALLS, ints, vector, wide, withCompiled} from './support.mjs';

/** Checks `body` before the function has a plan, and again once it has one. */
function beforeAndAfterPlanning(fn, goodArguments, body) {
  for (const pure of [false, true]) {
    const both = (f) => {
      body(f);
      CALLS.forEach(() => f(...goodArguments));
      body(f);
    };
    withCompiled(fn, both, {pure});
  }
}

test('a wrong shape or dtype is refused at the op, where the function can catch it', () => {
  function fn(x, y) {
    try {
      return x.exp().add(y);
    } catch (error) {
      return error.message;
    }
  }
  const x = vector(0, 0);
  beforeAndAfterPlanning(fn, [x, x], (f) => assert.match(f(x, vector(1, 2, 3)), /^add: .*\[2\].*\[3\]/));
});

test('an index out of range is refused by the time the call returns, even if nothing reads the result', () => {
  const [x, good, bad] = [wide(0), ints(1), ints(64)];
  for (const fn of [(i) => x.exp().gather(i).add(1), (i) => [x.gather(i), x.exp()][1]]) {
    beforeAndAfterPlanning(fn, [good], (f) => {
      const {numBytes} = tf.memory();
      assertRefuses(() => f(bad), /^gather: .*64/);
      assert.equal(tf.memory().numBytes, numBytes);
      assert.equal(f(good).isDisposed, false);
    });
  }
});

test('a read reports the op that failed, and the tensors that do not depend on it stay usable', () => {
  function fn(x, i) {
    const early = x.add(1);
    try {
      return tf.unique(early.gather(i)).values;
    } catch (error) {
      return [error.message, early.sum()];
    }
  }
  beforeAndAfterPlanning(fn, [wide(1), ints(1)], (f) => {
    const [message, sum] = f(wide(2), ints(64));
    assert.match(message, /^gather: /);
    assert.equal(+sum, 192);
  });
});

test('the assignments before a failed op take effect, and those after it do not', () => {
  const [before, after] = [tf.variable(wide(0)), tf.variable(wide(0))];
  function fn(i) {
    before.assign(before.add(1));
    const picked = before.gather(i);
    before.assign(before.add(picked));
    after.assign(after.add(1));
    after.assign(after.add(picked));
  }
  const bad = ints(64);
  beforeAndAfterPlanning(fn, [ints(0)], (f) => {
    const want = [+before.mean() + 1, +after.mean()];
    assertRefuses(() => f(bad), /^gather: /);
    assert.deepEqual([+before.mean(), +after.mean()], want);
  });
  tf.dispose([before, after]);
});

test("the function's own error comes after the effects of the ops before it", () => {
  const count = tf.variable(wide(0));
  function fn(i) {
    count.assign(count.add(count.gather(i).mul(0).add(1)));
    throw new RangeError('its own');
  }
  withCompiled(fn, (f) => {
    for (const want of CALLS) {
      assert.throws(() => f(ints(0)), RangeError);
      assert.equal(+count.mean(), want);
    }
    assert.throws(() => f(ints(64)), /^Error: gather: /);
  });
  count.dispose();
});

test('a variable that is made in a failed call has its first values, or is disposed of', () => {
  const made = [];
  function fn(x, i) {
    const picked = x.gather(i);
    made.push(tf.variable(x.zerosLike()), tf.variable(picked, true, 'picked'));
    made[0].assign(x.add(picked));
  }
  withCompiled(fn, (f) => assert.throws(() => f(wide(1), ints(64)), /gather/));
  assert.deepEqual([+made[0].sum(), made[1].isDisposed], [0, true]);
  // The name is free again.
  tf.dispose([made, tf.variable(vector(1), true, 'picked')]);
});
