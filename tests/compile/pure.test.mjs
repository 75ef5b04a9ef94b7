// With `{pure: true}`, the function's JavaScript is skipped once two of its traces agree, and only then.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, test} from '../support/index.mjs';
import {assertPlanned} from './programs.mjs';
import {CALLS, ints, vector, wide, withCompiled} from './support.mjs';

const withPure = (fn, body) => withCompiled(fn, body, {pure: true});

test('it runs twice for each signature, with nested arguments and results', () => {
  const fn = ({a, rest: [b, scale]}) => ({sum: a.add(b).add([1]), more: [a.mul(scale), a, a.size, 'text', null]});
  withPure(fn, (f) => {
    for (const [scale, runs] of [
      [2, 2],
      [3, 4],
      [2, 4],
      [-0, 6],
      [0, 8],
    ]) {
      for (const a of CALLS) {
        const {sum, more} = f({a: vector(a), rest: [vector(10), scale]});
        assert.deepEqual([+sum, +more[0], +more[1], more.slice(2)], [a + 11, a * scale, a, [1, 'text', null]]);
      }
      assert.equal(f.runs, runs);
    }
    assertPlanned(f);
  });
});

test('hundreds of signatures are remembered, unless they hold large uploads', () => {
  const runsFor = (signatures, uploaded) => {
    let runs;
    const fn = (x, number) => x.add(tf.tensor(new Float32Array(uploaded)).sum()).add(number);
    withPure(fn, (f) => {
      for (let call = 0; call < 3 * signatures; call++)
        assert.equal(+f(vector(1), call % signatures), 1 + (call % signatures));
      runs = f.runs;
    });
    return runs;
  };
  assert.equal(runsFor(200, 2), 400);
  assert.equal(runsFor(6, 3 << 20), 18);
});

test('a tensor that is passed twice, or both captured and passed, is told apart later', () => {
  const captured = vector(7);
  const fn = (x, y) =>
    x
      .sub(captured)
      .mul(y)
      .add(+(x === y));
  withPure(fn, (f) => {
    const [x, y] = [vector(9), vector(3)];
    for (const args of [
      [captured, captured],
      [x, x],
      [captured, y],
      [x, y],
      [y, x],
      [x, captured],
      [x, x.clone()],
    ])
      for (let call = 0; call < 4; call++) assert.equal(+f(...args), +fn(...args));
  });
});

test('variables are read afresh, and assignments take effect', () => {
  const start = wide(1);
  const [scale, total] = [tf.variable(start), tf.variable(start)];
  function fn(x) {
    const old = total.clone();
    total.assign(total.add(x.mul(scale)).sub(start));
    return old;
  }
  withPure(fn, (f) => {
    let want = 1;
    for (const factor of [1, 1, 1, 1, 2, 2, 3, 4, 5, 6]) {
      if (factor > 1) scale.assign(wide(factor));
      assert.equal(+f(wide(10)).mean(), want);
      want += 10 * factor - 1;
    }
    assert.deepEqual([+total.mean(), f.runs], [want, 3]);
    scale.dispose();
    const x = wide(1);
    assertRefuses(() => f(x), /disposed/);
  });
  total.dispose();
});

test('variables may be arguments, and swap their values', () => {
  const [a, b, c] = [1, 2, 3].map((value) => tf.variable(vector(value)));
  function swap(first, second) {
    const old = first.clone();
    first.assign(second);
    second.assign(old);
  }
  withPure(swap, (f) => {
    for (let call = 0; call < 5; call++) f(a, b);
    assert.deepEqual([+a, +b, +c, f.runs], [2, 1, 3, 2]);
    f(a, c);
    assert.deepEqual([+a, +b, +c], [3, 1, 2]);
  });
  tf.dispose([a, b, c]);
});

test('a function that does what a replay would not goes on being traced', () => {
  let [count, kept] = [0];
  const variable = tf.variable(vector(1));
  const cases = [
    (x) => x.add(++count),
    (x) => x.add([++count]),
    (x) => [x, ++count],
    (x) => x.add(x.dataSync()[0]),
    (x) => x.add(+x.slice(0, 1).add(variable)),
    (x) => x.add(+variable.neg()),
    (x) => x.add(+x.exp().sum()),
    (x) => tf.unique(x).values,
    (x) => new Map([['y', x.neg()]]),
    (x) => x.dispose(),
    (x) => void ([kept?.dispose()], (kept = tf.keep(x.neg()))),
  ];
  for (const fn of cases) {
    withPure(fn, (f) => {
      CALLS.forEach(() => f(wide(1)));
      assert.equal(f.runs, CALLS.length, `${fn}`);
    });
  }
  tf.dispose([variable, kept]);
});

test('an argument that can change unseen is always traced', () => {
  const circle = [];
  circle.push(circle);
  const instance = new (class {})();
  for (const holder of [new Float32Array(1), new Map(), instance, circle]) {
    withPure(
      (x, {by}) => x.mul(by),
      (f) => [1, 1, 1, 2, 3].forEach((by) => assert.equal(+f(vector(2), Object.assign(holder, {by})), 2 * by)),
    );
  }
});

test('values that depend only on shapes and captured tensors may be read', () => {
  const sizes = ints(1, 2);
  withPure(
    (x) => x.reshape([tf.tensor(x.shape).prod().arraySync() / 2, tf.unique(sizes).values.size]),
    (f) => {
      for (const x of CALLS) assert.deepEqual(f(vector(x, 4)).arraySync(), [[x, 4]]);
      assert.equal(f.runs, 2);
    },
  );
});

test('our unseeded random ops draw afresh without the function', () => {
  withPure(
    (x) => tf.dropout(x, 0.5),
    (f) => assert.deepEqual([new Set([...CALLS, ...CALLS].map(() => `${f(wide(1)).dataSync()}`)).size, f.runs], [8, 2]),
  );
});

test('a variable that is frozen stops learning, and one that is thawed starts', () => {
  const [a, b] = [0, 0].map((value) => tf.variable(tf.scalar(value)));
  const optimizer = tf.train.sgd(1);
  withPure(
    () => optimizer.minimize(() => a.add(b)),
    (f) => {
      for (const trainable of [true, false, true]) {
        a.trainable = trainable;
        CALLS.forEach(() => f());
      }
      assert.deepEqual([+a, +b], [-8, -12]);
      assert.ok(f.runs <= 6);
    },
  );
  tf.dispose([a, b]);
  optimizer.dispose();
});

test('a branch on a random draw goes on being taken at random', () => {
  withPure(
    (x) => (tf.randomUniform([]).item() < 0.5 ? x.neg() : x),
    (f) => {
      const signs = Array.from({length: 100}, () => +f(vector(1)));
      assert.equal(new Set(signs.slice(50)).size, 2);
    },
  );
});

test('a function that makes a variable goes on making one', () => {
  withPure(
    (x) => tf.variable(x.add(1)),
    (f) => {
      for (const call of CALLS) {
        const result = f(vector(call));
        assert.deepEqual([+result, result instanceof tf.Variable], [call + 1, true]);
        result.dispose();
      }
    },
  );
});

test('an optimizer reports the rate that a skipped function has set', () => {
  const optimizer = tf.train.sgd(0);
  withPure(
    (rate) => optimizer.setLearningRate(rate),
    (f) => {
      for (const rate of [0.1, 0.1, 0.1, 0.2, 0.2, 0.2, 0.1]) {
        f(rate);
        assert.equal(optimizer.learningRate, rate);
      }
    },
  );
  optimizer.dispose();
});
