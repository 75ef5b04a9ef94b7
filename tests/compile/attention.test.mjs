// Spelled-out attention becomes one step, and a cache is written in place.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, seeded, test} from '../support/index.mjs';
import {assertPlanned, assertSame, stepsIn} from './programs.mjs';
import {CALLS, ints, withCompiled} from './support.mjs';

/** The steps of the plan, whose result must be the uncompiled function's. */
function stepsOf(fn, inputs) {
  return withCompiled(fn, (f) => {
    const [got, want] = [f.profile(...inputs).result, fn(...inputs)].map((result) => [result].flat());
    want.forEach((x, at) =>
      assertSame(got[at], x, 1e-5, () => `${inputs.map(({shape}) => `[${shape}]`)}\n${f.explain()}`),
    );
    return stepsIn(f.explain());
  });
}

/** One of the ways in which models write attention, and its arguments. */
function drawAttention(seed) {
  const random = seeded(seed);
  const {int, pick} = random;
  const [batch, keyHeads, group] = [pick([1, 2]), pick([1, 3]), pick([1, 1, 2])];
  const [heads, queries, keys, width] = [keyHeads * group, pick([1, 2, 9]), pick([4, 9, 37]), pick([1, 8, 19])];
  const splitHeads = (x, count) => x.reshape([batch, -1, count, width]).transpose([0, 2, 1, 3]);
  const repeated = (x) => x.expandDims(2).tile([1, 1, group, 1, 1]).reshape([batch, heads, keys, width]);
  const merges = int(0, 1);
  const merged = (x) => (merges ? x.reshape([batch * heads, ...x.shape.slice(2)]) : x);
  const product = pick([
    (q, k) => q.matMul(k, false, true),
    (q, k) => q.matMul(k.transpose(merges ? [0, 2, 1] : [0, 1, 3, 2])),
  ]);
  const scaled = pick([(x) => x, (x) => x.mul(0.25), (x) => x.div(3)]);
  const [masked, mask] = pick([
    [(x) => x, tf.zeros([])],
    [(x, added) => x.add(added), random.tensor([batch, 1, 1, keys])],
    [(x, added) => added.add(x), tf.where(random.tensor([queries, keys], 'bool'), 0, -Infinity)],
    [(x, sees) => tf.where(sees, x, -Infinity), random.tensor([heads, queries, keys], 'bool')],
  ]);
  function fn(q, k, v, given) {
    const [keysByHead, valuesByHead] = [k, v].map((x) => merged(repeated(splitHeads(x, keyHeads))));
    const scores = scaled(product(merged(splitHeads(q, heads)), keysByHead)).reshape([batch, heads, queries, keys]);
    const mixed = merged(masked(scores, given)).softmax().matMul(valuesByHead);
    return mixed.reshape([batch, heads, queries, width]).transpose([0, 2, 1, 3]).reshape(q.shape);
  }
  const shapes = [[batch, queries, heads * width], ...Array(2).fill([batch, keys, keyHeads * width])];
  return {fn, inputs: [...shapes.map((shape) => random.tensor(shape)), mask], group};
}

test('spelled-out attention is one step, with its transposes, and gives what the ops give', () => {
  let alone = 0;
  for (let seed = 0; seed < 150; seed++) {
    const {fn, inputs, group} = drawAttention(seed);
    const steps = stepsOf(fn, inputs);
    assert.equal(steps.at(-1), 'attention', `seed ${seed}: ${steps}`);
    if (group === 1) assert.equal(steps.length, 1, `seed ${seed}: ${steps}`);
    if (group > 1 && steps.length === 1) alone++;
  }
  assert.ok(alone > 15, `shared heads were read in place ${alone} times`);
});

test('the transposes around the attention op cost nothing', () => {
  const x = seeded(1).tensor([7, 3, 8]);
  const fn = (y) =>
    ((heads) => tf.attention(heads, heads, heads, {causal: true}).transpose([1, 0, 2]))(y.transpose([1, 0, 2]));
  assert.deepEqual(stepsOf(fn, [x]), ['attention']);
});

test('scores that are read elsewhere, or stretched, are computed as they are written', () => {
  const random = seeded(2);
  const [q, k, one] = [
    [2, 5, 8],
    [2, 6, 8],
    [6, 8],
  ].map((shape) => random.tensor(shape));
  const cases = [
    (a, b) => ((weights) => [weights, weights.matMul(b)])(a.matMul(b, false, true).softmax()),
    (a, b) =>
      a
        .matMul(b, false, true)
        .softmax()
        .matMul(b.slice([0, 0, 0], [2, 5, 8]), true),
    (a, b) => a.matMul(b, false, true).logSoftmax().matMul(b),
    (a, b) => a.matMul(one, false, true).softmax().matMul(b),
    (a, b) =>
      a
        .matMul(b, false, true)
        .add(tf.ones([3, 1, 1, 1]).cumsum())
        .softmax()
        .matMul(b),
  ];
  for (const fn of cases) assert.ok(!stepsOf(fn, [q, k]).includes('attention'), `${fn}`);
});

for (const pure of [false, true]) {
  const name = pure ? 'a pure function' : 'a function';

  test(`${name} writes a variable's block in place, unless a tensor shares the old values`, () => {
    const cache = tf.tidy(() => tf.variable(tf.zeros([8, 1000])));
    function write(row, at) {
      cache.assign(cache.sliceUpdate(row, at));
      cache.assign(cache.sliceUpdate(row.neg(), at.add(ints(1))));
      return cache.sum(1);
    }
    const body = (f) => {
      const addressOf = () => cache.view().byteOffset;
      const step = (value, at) =>
        tf.tidy(() =>
          f(tf.fill([1, 1000], value / 1000), ints(at))
            .round()
            .arraySync(),
        );
      CALLS.forEach((value) => step(value, 0));
      const address = addressOf();
      assert.deepEqual(step(5, 2), [4, -4, 5, -5, 0, 0, 0, 0]);
      assert.equal(addressOf(), address);
      assertPlanned(f);
      for (const sharer of [cache.clone(), cache.reshape([-1])]) {
        const before = sharer.dataSync();
        step(6, 4);
        step(7, 4);
        assert.deepEqual(sharer.dataSync(), before);
      }
    };
    withCompiled(write, body, {pure});
    cache.dispose();
  });

  test(`${name} that hands on the old values does not write into them`, () => {
    const cache = tf.tidy(() => tf.variable(tf.zeros([100])));
    function write(value) {
      const old = cache.clone();
      cache.assign(cache.sliceUpdate(value, [0]));
      return old;
    }
    const body = (f) =>
      [1, 2, 3, 4, 5].forEach((x) =>
        assert.equal(
          tf.tidy(() => +f(tf.tensor([x])).sum()),
          x - 1,
        ),
      );
    withCompiled(write, body, {pure});
    cache.dispose();
  });

  test(`${name} that fails after a write in place sees the old values when it runs again`, () => {
    const [cache, total] = tf.tidy(() => [tf.variable(tf.zeros([100])), tf.variable(tf.scalar(0))]);
    function write(value, index) {
      total.assign(cache.sum());
      cache.assign(cache.sliceUpdate(value, [0]));
      return cache.gather(index);
    }
    const body = (f) => {
      CALLS.forEach((x) => tf.tidy(() => void f(tf.tensor([x]), ints(0))));
      const [value, stray] = [tf.tensor([9]), ints(100)];
      assertRefuses(() => f(value, stray), /^gather: /);
      assert.deepEqual([+total, +cache.sum()], [4, 9]);
    };
    withCompiled(write, body, {pure});
    tf.dispose([cache, total]);
  });
}

test('a packed copy of a matrix does not outlast a write in place', () => {
  const weights = tf.tidy(() => tf.variable(tf.zeros([40, 40])));
  const x = tf.ones([8, 40]);
  withCompiled(
    (row) => weights.assign(weights.sliceUpdate(row, [0])),
    (f) => {
      for (const value of CALLS) {
        f(tf.fill([1, 40], value));
        for (let use = 0; use < 3; use++) assert.equal(+x.matMul(weights).mean(), value);
      }
    },
  );
  weights.dispose();
});
