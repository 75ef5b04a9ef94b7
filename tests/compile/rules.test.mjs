// The rules of docs/compile.md, one by one.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, test} from '../support/index.mjs';
import {warningsOf} from './programs.mjs';

/** Runs `body` on the compiled `fn`, whose `runs` counts the runs of `fn`. */
function withCompiled(fn, body) {
  const compiled = tf.compile((...args) => (compiled.runs++, fn(...args)));
  compiled.runs = 0;
  try {
    body(compiled);
  } finally {
    compiled.dispose();
  }
}

const vector = (...values) => tf.tensor(values);
const ints = (...values) => tf.tensor(values, undefined, 'int32');

test('arguments and results may be nested in arrays and objects', () => {
  const fn = ({a, rest: [b, scale]}) => ({sum: a.add(b), more: [a.mul(scale), a.shape.length, 'text', null]});
  withCompiled(fn, (f) => {
    for (const a of [1, 2, 3]) {
      const {
        sum,
        more: [scaled, ...plain],
      } = f({a: vector(a), rest: [vector(10), 2]});
      assert.deepEqual([sum.arraySync(), scaled.arraySync(), plain], [[a + 10], [2 * a], [1, 'text', null]]);
    }
    assert.equal(f.runs, 1);
  });
});

test("results are the caller's, whether new, repeated, passed in or captured", () => {
  const captured = vector(7);
  withCompiled(
    (x) => ((y) => [y, y, x, captured])(x.add(1)),
    (f) => {
      const x = vector(1);
      const [recorded, replayed, later] = [f(x), f(x), f(vector(5))];
      for (const results of [recorded, replayed]) {
        assert.deepEqual(
          results.map((y) => ((value) => (y.dispose(), value))(y.arraySync()[0])),
          [2, 2, 1, 7],
        );
      }
      assert.deepEqual(
        [...later, x, captured].map((y) => y.arraySync()[0]),
        [6, 6, 5, 7, 1, 7],
      );
    },
  );
});

test('a tensor that is both captured and passed is told apart', () => {
  const captured = vector(7);
  withCompiled(
    (x, unused, y) => x.sub(captured).mul(y),
    (f) => {
      f(captured, captured, captured);
      assert.deepEqual(f(vector(9), vector(0), vector(3)).arraySync(), [6]);
    },
  );
});

test('each new shape, dtype or other value is recorded, and the latest 8 are kept', () => {
  withCompiled(
    (x, by) => x.mul(by),
    (f) => {
      const [list, array] = [[2], Float32Array.of(2)];
      const calls = [
        [vector(1), 2],
        [vector(1, 1), 2],
        [ints(1), 2],
        [vector(1), 0],
        [vector(1), -0],
        [vector(1), list],
        [vector(1), array],
      ];
      for (const args of [...calls, ...calls]) assert.deepEqual(f(...args).arraySync(), tf.mul(...args).arraySync());
      assert.equal(f.runs, 7);
      list[0] = array[0] = 5;
      assert.deepEqual([f(vector(1), list).arraySync(), f(vector(1), array).arraySync(), f.runs], [[5], [5], 9]);
      f(...calls[1]);
      assert.equal(f.runs, 9);
      f(...calls[0]);
      assert.equal(f.runs, 10);
    },
  );
});

test('a function whose signature never repeats warns once', () => {
  withCompiled(tf.add, (f) => {
    const warnings = warningsOf(() =>
      Array.from({length: 120}, (_, step) => assert.equal(+f(vector(1), step), 1 + step)),
    );
    assert.match(warnings.join('\n'), /^.*recorded on every call.*$/);
  });
});

test('an instance of a class is compared by identity and by its fields', () => {
  const settings = new (class {
    rate = 2;
    offset = vector(0);
    history = [vector(0)];
  })();
  withCompiled(
    (x, {rate, offset, history}) => x.mul(rate).add(offset).add(history[0]),
    (f) => {
      f(vector(1), settings);
      f(vector(1), settings);
      settings.rate = 3;
      assert.deepEqual([f(vector(1), settings).arraySync(), f.runs], [[3], 2]);
      settings.offset = vector(10);
      assert.deepEqual(f(vector(1), settings).arraySync(), [13]);
      settings.history[0] = vector(100);
      assert.deepEqual([f(vector(1), settings).arraySync(), f(vector(2), settings).arraySync()], [[113], [116]]);
      assert.equal(f.runs, 4);
    },
  );
});

test('captured tensors live as long as the compiled function', () => {
  const [weights, names] = [vector(2, 3), tf.tensor(['only here', 'and here'])];
  withCompiled(
    (i) => [weights.gather(i), names.gather(i)],
    (f) => {
      tf.dispose([f(ints(0)), weights, names]);
      // Enough new strings to sweep the table.
      for (let round = 0; round < 4; round++)
        tf.tensor(Array.from({length: 10000}, (_, i) => `${round} ${i}`)).dispose();
      assert.deepEqual(
        f(ints(1)).map((y) => y.arraySync()),
        [[3], ['and here']],
      );
    },
  );
});

test('an unseeded random op draws afresh, and a seeded one repeats', () => {
  const draws = [
    (x, seed) => tf.randomUniform([64], 0, 1, 'float32', seed).add(x),
    (x, seed) => tf.randomNormal([64], 0, 1, 'float32', seed).sub(tf.randomNormal([64], 0, 2, 'float32', seed)),
    (x, seed) => tf.truncatedNormal([64], 0, 1, 'float32', seed),
    (x, seed) => tf.randomGamma([64], 2, 1, 'float32', seed),
    (x, seed) => tf.multinomial(x, 64, seed),
    (x, seed) => tf.dropout(x, 0.5, null, seed),
  ];
  for (const draw of draws) {
    withCompiled(draw, (f) => {
      const distinct = (seed) => new Set([1, 2, 3].map(() => `${f(tf.ones([64]), seed).dataSync()}`));
      assert.equal(distinct().size, 3);
      assert.deepEqual([...distinct(5)], [`${draw(tf.ones([64]), 5).dataSync()}`]);
      assert.equal(f.runs, 2);
    });
  }
});

test('what cannot be replayed runs uncompiled, with one warning that names the cause', () => {
  let state;
  const cases = [
    [(x) => x.mul(x.dataSync()[0]), /dataSync reads values/],
    [(x) => (x.sum().arraySync() > 4 ? x : x.neg()), /arraySync reads values/],
    [(x) => tf.scalar(tf.unique(x).values.size), /the shape that unique gives/],
    [(x) => tf.booleanMask(x, x.greater(1)), /the shape that booleanMask gives/],
    [(x) => tf.rand([2], () => 1).add(x), /rand draws/],
    [(x) => (state?.dispose(), (state = tf.keep(x.add(1)))), /keeps a tensor/],
    [(x) => tf.browser.fromPixels({width: 1, height: 1, data: new Uint8Array(4)}, 1).add(x), /fromPixels reads/],
    [(x) => new Map([['y', x.add(1)]]), /returns a Map/],
  ];
  const read = (result) => (result.get?.('y') ?? result).arraySync();
  for (const [fn, cause] of cases) {
    withCompiled(fn, (f) => {
      const warnings = warningsOf(() => {
        for (const x of [vector(1, 1), vector(2, 3), vector(4, 1), vector(5, 5)])
          assert.deepEqual(read(f(x)), read(fn(x)));
      });
      assert.equal(warnings.length, 1);
      assert.match(warnings[0], cause);
      assert.match(f.explain(), cause);
    });
  }
  state.dispose();
});

test('a function that catches an error does not always take that path', () => {
  function lookUp(i) {
    try {
      return vector(7, 8).gather(i);
    } catch {
      return vector(0);
    }
  }
  withCompiled(lookUp, (f) => {
    assert.match(warningsOf(() => f(ints(5)))[0], /catches an error from gather/);
    assert.deepEqual(f(ints(1)).arraySync(), [8]);
  });
});

test('a kept tensor that changes on every call does not freeze, and one that is kept once is a constant', () => {
  let [count, table] = [vector(0)];
  function tick(x) {
    const old = count;
    count = tf.keep(old.add(1));
    old.dispose();
    return x.mul(count);
  }
  withCompiled(tick, (f) => {
    const warnings = warningsOf(() => [1, 2, 3, 4, 5].forEach((want) => assert.equal(+f(vector(1)), want)));
    assert.match(warnings[0], /keeps a tensor/);
  });
  withCompiled(
    (x) => x.mul((table ??= tf.keep(vector(2)))),
    (f) => assert.deepEqual([[1, 2, 3, 4].map((x) => +f(vector(x))), f.runs], [[2, 4, 6, 8], 2]),
  );
  tf.dispose([count, table]);
});

test('what a function does to its arguments is not lost in silence', () => {
  withCompiled(
    (x) => [x.add(1), x.dispose()],
    (f) => {
      const inputs = [vector(1), vector(2)];
      assert.match(warningsOf(() => inputs.forEach((x) => f(x)))[0], /disposes of an argument/);
      assert.ok(inputs.every((x) => x.isDisposed));
    },
  );
  withCompiled(
    (cache, x) => (cache.total = cache.total.add(x)),
    (f) => {
      const [cache, x] = [{total: vector(0)}, vector(1)];
      assertRefuses(() => f(cache, x), /^compile: fn puts a tensor into one of its arguments/);
    },
  );
});

test('a function that is disposed of while it records keeps no plan', () => {
  const f = tf.compile((x) => (f.dispose(), x.add(1).exp()));
  const {numBytes} = tf.memory();
  tf.tidy(() => void f(vector(1)));
  assert.equal(tf.memory().numBytes, numBytes);
});

test('an argument whose contents cannot be compared makes the call uncompiled', () => {
  withCompiled(
    (x, map) => x.mul(map.get('by')),
    (f) => {
      const map = new Map([['by', 2]]);
      assert.match(warningsOf(() => f(vector(1), map))[0], /its Map argument/);
      assert.deepEqual(f(vector(1), map.set('by', 3)).arraySync(), [3]);
    },
  );
});

test('values that depend only on shapes and constants can be read', () => {
  const sizes = ints(1, 2);
  withCompiled(
    (x) => x.reshape([tf.tensor(x.shape).prod().arraySync() / 2, tf.unique(sizes).values.size]),
    (f) => {
      assert.deepEqual(
        warningsOf(() => f(vector(1, 2))),
        [],
      );
      assert.deepEqual([f(vector(3, 4)).arraySync(), f.runs], [[[3, 4]], 1]);
    },
  );
});

test('errors are those of the uncompiled function, and leak nothing', () => {
  withCompiled(
    (x, i) => x.exp().gather(i).add(1),
    (f) => {
      const [x, good, bad] = [vector(0, 0), ints(1), ints(2)];
      const refuses = () => {
        const {numBytes} = tf.memory();
        assertRefuses(() => f(x, bad), /^gather: .*2/);
        assert.equal(tf.memory().numBytes, numBytes);
      };
      refuses();
      f(x, good);
      refuses();
      assert.deepEqual([f(x, good).arraySync(), f.runs], [[2], 2]);
      x.dispose();
      assertRefuses(() => f(x, good), /^compile: an argument is disposed/);
    },
  );
  assertRefuses(() => tf.compile(1), /^compile: fn must be a function, got 1/);
  const circle = [];
  circle.push(circle);
  withCompiled(
    () => 0,
    (f) => assertRefuses(() => f(circle), /^compile: .*holds itself/),
  );
});

test('explain gives the steps of the latest signature', () => {
  withCompiled(
    (x) => x.square().add(1).cumsum(),
    (f) => {
      assert.equal(f.explain(), 'No call has been recorded');
      for (const x of [vector(1), vector(1, 2, 3), vector(1, 2), vector(1, 2, 3)]) f(x);
      assert.equal(
        f.explain(),
        '2 steps, with a peak of 24 bytes\n1. fused loop (square, add) -> float32 [3]\n2. cumsum -> float32 [3]',
      );
    },
  );
});

test('dispose frees the plans and the constants, and `using` calls it', () => {
  const [x, {numBytes}] = [vector(1), tf.memory()];
  const f = tf.compile((y) => y.add(tf.range(0, 1000)).sum());
  f(x).dispose();
  assert.ok(tf.memory().numBytes > numBytes + 4000);
  f[Symbol.dispose ?? Symbol.for('Symbol.dispose')]();
  f.dispose();
  assert.equal(tf.memory().numBytes, numBytes);
  assertRefuses(() => f(x), /^compile: the compiled function is disposed/);
});

test('a compiled function may call another', () => {
  withCompiled(
    (x) => x.square(),
    (inner) =>
      withCompiled(
        (x) => inner(inner(x).add(1)),
        (outer) => {
          inner(vector(1));
          outer(vector(1));
          assert.deepEqual([outer(vector(2)).arraySync(), inner(vector(3)).arraySync()], [[25], [9]]);
          assert.match(outer.explain(), /fused loop \(square, add, square\)/);
        },
      ),
  );
});

test('a scale that would make a weight infinite stays out of the weights', () => {
  const weights = tf.tensor([[1e30], [1]]);
  withCompiled(
    (x) => x.matMul(weights).mul(2 ** 40),
    (f) => {
      for (let call = 0; call < 2; call++) assert.deepEqual(f(tf.tensor([[0, 1]])).arraySync(), [[2 ** 40]]);
    },
  );
});

test('an async function is refused', () => {
  const x = vector(1);
  withCompiled(
    async (x) => x.add(await 1),
    (f) => assertRefuses(() => f(x), /^compile: fn must not return a promise/),
  );
});
