// A compiled function gives what `tidy(() => fn(...args))` gives, whatever its JavaScript does (docs/compile.md).
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, test} from '../support/index.mjs';
import {assertPlanned, assertSame, stepsIn} from './programs.mjs';
import {CALLS, ints, vector, wide, withCompiled} from './support.mjs';

test("fn runs on every call, with the caller's own arguments and this", () => {
  const [x, cache] = [vector(1), {}];
  function fn(first, second, given) {
    given.count = (given.count ?? 0) + 1;
    return [this.name, first === x, first === second, given === cache];
  }
  withCompiled(fn, (f) => {
    for (const count of CALLS)
      assert.deepEqual([f.call({name: count}, x, x, cache), cache], [[count, true, true, true], {count}]);
  });
});

test('captured numbers, tensors and arrays are read on every call', () => {
  let [number, tensor] = [];
  const array = new Float32Array(2);
  withCompiled(
    (x) => x.mul(number).add(tensor).sub(array).add(tensor.sum()),
    (f) => {
      for (const value of [1, 1, 1, 2, 2, 2, 3, 4, 4, 4, 5]) {
        if (value !== number) tensor = vector(value, 0);
        number = value;
        array[1] = value;
        assert.deepEqual(f(vector(10, 100)).arraySync(), [12 * value, 100 * value]);
      }
      assertPlanned(f);
    },
  );
});

test('results may be nested, and may be anything', () => {
  const options = {plain: [1]};
  const fn = (x) => ({sum: x.add(1), more: [new Map([['y', x.mul(2)]]), 'text', null], options});
  withCompiled(fn, (f) => {
    for (const x of CALLS) {
      const {sum, more, options: same} = f(vector(x));
      assert.deepEqual([+sum, +more[0].get('y'), more.slice(1)], [x + 1, 2 * x, ['text', null]]);
      assert.equal(same, options);
    }
  });
});

test('each result is a tensor of its own, whether new, repeated, passed in, captured or kept', () => {
  const captured = vector(7);
  let kept;
  function fn(x, reads) {
    if (reads) x.dataSync();
    kept?.dispose();
    kept = tf.keep(x.neg());
    const y = x.add(1);
    return [y, y, x, captured, kept];
  }
  withCompiled(fn, (f) => {
    const x = vector(1);
    for (const call of CALLS) {
      const takeValue = (y) => [+y, y.dispose()][0];
      assert.deepEqual(f(x, call % 2).map(takeValue), [2, 2, 1, 7, -1]);
      assert.deepEqual([+x, +captured, +kept], [1, 7, -1]);
    }
  });
  kept.dispose();
});

test('a function may keep a tensor, and dispose of an argument', () => {
  let total = tf.keep(wide(0));
  function fn(x) {
    const old = total;
    total = tf.keep(old.add(x).mul(2));
    tf.dispose([old, x]);
  }
  withCompiled(fn, (f) => {
    for (const want of [2, 6, 14, 30]) {
      const x = wide(1);
      f(x);
      assert.deepEqual([total.dataSync()[63], x.isDisposed], [want, true]);
    }
    assertPlanned(f);
  });
  total.dispose();
});

test('a captured tensor that is disposed of is refused, as it would be uncompiled', () => {
  const weights = wide(2);
  withCompiled(
    (x) => x.mul(weights.exp()),
    (f) => {
      const x = wide(1);
      for (let call = 0; call < 3; call++) f(x);
      weights.dispose();
      assertRefuses(() => f(x), /^exp: x is disposed/);
    },
  );
});

test('unseeded draws are fresh, in JavaScript or not, and seeded ones repeat', () => {
  const draws = [
    (x, seed) => tf.randomUniform([64], 0, 1, 'float32', seed).add(x),
    (x, seed) => tf.randomNormal([64], 0, 1, 'float32', seed).sub(tf.randomNormal([64], 0, 2, 'float32', seed)),
    (x, seed) => tf.randomGamma([64], 2, 1, 'float32', seed),
    (x, seed) => tf.multinomial(x, 64, seed),
    (x, seed) => tf.dropout(x, 0.5, null, seed),
    (x, seed) => x.add(seed ?? Math.random()).exp(),
    (x, seed) => tf.rand([64], () => seed ?? Math.random()).add(x),
  ];
  for (const draw of draws) {
    for (const pure of [false, true]) {
      const body = (f) => {
        const distinct = (seed) => new Set([...CALLS, ...CALLS].map(() => `${f(wide(1), seed).dataSync()}`));
        assert.equal(distinct().size, 8, `${draw}`);
        assert.deepEqual([...distinct(5)], [`${draw(wide(1), 5).dataSync()}`]);
        assert.deepEqual([...distinct(6)], [`${draw(wide(1), 6).dataSync()}`]);
      };
      withCompiled(draw, body, {pure});
    }
  }
});

test('a number that keeps changing becomes an input of one plan', () => {
  const data = tf.range(0, 1000);
  const cases = [
    [(x, n) => x.mul(1 / n).add(1), ['fused loop (mul, add)']],
    [(x, n) => x.toInt().add(tf.scalar(n, 'int32')), ['fused loop (cast, add)']],
    [
      (x, n) =>
        x
          .abs()
          .neg()
          .clipByValue(-n / 50, n),
      ['clipByValue', 'clipByValue', 'fused loop (abs, neg, clipByValue)'],
    ],
    [(x, n) => data.slice(n, 64).mul(x).sqrt(), ['slice', 'fused loop (mul, sqrt)']],
    [(x, n) => x.pow(n % 4).add(1), ['pow', 'add']],
  ];
  for (const [fn, steps] of cases) {
    withCompiled(fn, (f) => {
      const held = new Set();
      for (let n = 1; n < 40; n++) {
        assertSame(f(wide(3), n), fn(wide(3), n), 0, `${fn} at ${n}`);
        if (n > 4) held.add(tf.memory().cacheBytes);
      }
      assertPlanned(f);
      assert.deepEqual([stepsIn(f.explain()), held.size], [steps, 1]);
    });
  }
});

test('a changed argument that alters the shape, or is out of range, is met at the op', () => {
  withCompiled(
    (x, begin) => x.slice(begin).neg().shape,
    (f) => {
      const x = vector(1, 2, 3);
      for (const begin of [0, 1, 1, 2, 0]) assert.deepEqual(f(x, begin), [3 - begin]);
      assertRefuses(() => f(x, 4), /^slice: /);
    },
  );
});

test('a function that reads a value and uses a changing rate is fused on both sides of the read', () => {
  function fn(x, rate) {
    const error = x.mul(2).sub(1);
    const loss = error.square().mul(0.5).sum().arraySync();
    return loss > 100 ? x.sub(error.mul(rate)) : x.add(1).neg();
  }
  withCompiled(fn, (f) => {
    for (const [x, rate] of [3, 3, 4, 0.5, 0.5, 0.5, 5, 6].map((each, step) => [wide(each), 1 / (2 + step)]))
      assertSame(f(x, rate), fn(x, rate), 0, `rate ${rate}`);
    assertPlanned(f);
    assert.deepEqual(stepsIn(f.explain()), ['fused loop (mul, sub, square, mul, sum)', 'fused loop (mul, sub)']);
  });
});

test('a tensor that a read left uncomputed is right when a later call needs it after all', () => {
  let kept;
  function fn(x, use) {
    const early = x.add(1);
    const unusual = early.mul(3);
    early.square().dataSync();
    x.dispose();
    if (use === 'keep') kept = tf.keep(unusual);
    return use === 'read' ? unusual.dataSync()[0] : use === 'op' ? +unusual.mean() : 0;
  }
  for (const use of ['read', 'op', 'keep']) {
    withCompiled(fn, (f) => {
      for (const x of CALLS) f(wide(x));
      for (const x of CALLS) {
        const got = f(wide(x), use);
        assert.equal(use === 'keep' ? kept.dataSync()[0] : got, 3 * (x + 1));
        kept?.dispose();
      }
    });
  }
});

test('a loop that reads on each turn has one plan for all its turns', () => {
  function halve(x) {
    let turns = 0;
    for (; +x.max() > 1; turns++) x = x.mul(0.25).add(x.mul(0.25));
    return turns;
  }
  withCompiled(halve, (f) => {
    for (const turns of [3, 9, 0, 40, 7]) assert.equal(f(wide(2 ** turns)), turns);
    assert.match(f.explain().split('Then').at(-1), /fused loop \(mul, add(, max)?\)(?![^]*not in use)/);
  });
});

test('a shape may depend on values', () => {
  const fn = (x) => tf.booleanMask(x, x.mul(2).greater(3)).add(tf.unique(x).values.size);
  withCompiled(fn, (f) => {
    for (const x of [1, 2, 1, 3, 2, 2, 2].map((step) => tf.range(0, 64).mod(step + 1))) assertSame(f(x), fn(x), 0, '');
  });
});

test('arithmetic on shapes does not end the trace', () => {
  withCompiled(
    (x) =>
      x
        .exp()
        .reshape([tf.tensor(x.shape).prod().arraySync() / 2, 2])
        .add(1),
    (f) => {
      for (const x of CALLS) assert.deepEqual(f(wide(x)).shape, [32, 2]);
      assert.deepEqual(stepsIn(f.explain()), ['fused loop (exp, add)']);
    },
  );
});

test('a function of small ops whose lengths never repeat is mostly left untraced, unless they grow', () => {
  let traced = 0;
  function fn(x) {
    const y = x.add(1);
    if (y.handle < 0) traced++;
    return y.sum();
  }
  withCompiled(fn, (f) => {
    for (let length = 400; length > 0; length--) assert.equal(+f(tf.ones([length])), 2 * length);
    assert.ok(traced < 30, `${traced} calls were traced`);
    traced = 0;
    f(tf.ones([5000]));
    assert.equal(traced, 1);
  });
});

test('a function of more ops than one trace holds is right', () => {
  const fn = (x) => Array.from({length: 17000}).reduce((y) => y.add(1), x);
  withCompiled(fn, (f) => CALLS.slice(2).forEach((x) => assert.equal(+f(vector(x)), x + 17000)));
});

test('all plans share one folded copy of a weight, which follows the weight', () => {
  let weights = tf.ones([256, 256], 'uint8');
  const fn = (x) => x.matMul(weights.toFloat().mul(0.5)).relu();
  withCompiled(fn, (f) => {
    const {cacheBytes} = tf.memory();
    for (const value of [1, 3]) {
      weights = tf.fill([256, 256], value, 'uint8');
      for (const rows of [2, 3, 4, 5, 6, 7])
        for (const call of CALLS) assert.equal(+f(tf.fill([rows, 256], call)).max(), 128 * call * value);
      assert.deepEqual(stepsIn(f.explain()), ['matMul + clamp to [0,Infinity]']);
      // The copy, and its packed form.
      assert.ok(tf.memory().cacheBytes - cacheBytes < 2.1 * 4 * weights.size);
    }
  });
});

test('no result is kept from an earlier call, even where nothing changes', () => {
  const [a, b] = [wide(1), wide(2)];
  for (const [fn, args] of [
    [() => a.add(b).exp(), []],
    [(x, y) => x.add(y).exp(), [a, b]],
  ]) {
    withCompiled(fn, (f) => {
      CALLS.forEach(() => f(...args));
      assert.deepEqual(stepsIn(f.explain()), ['fused loop (add, exp)']);
    });
  }
});

test('no rewrite turns a finite result into NaN, an infinity or zero, or the reverse', () => {
  const edges = [-Infinity, -3e38, -200, -3, -1e-40, 0, 1e-44, 1e-30, 1, 1e36, 1e38, Infinity, NaN];
  const column = tf.tensor(edges, [edges.length, 1]);
  const gate = (y) => y.add(3).relu6();
  const [huge, tiny, thousand, one] = [1e30, 1e-30, 1e3, 1].map((value) => tf.tensor([[value]]));
  const filter = tf.tensor([Infinity, 1, 1, 1], [2, 2, 1, 1]).tile([1, 1, 4, 1]);
  const margins = [0, 1, 1, 0].map((margin) => [margin, 0]);
  const rewritten = [
    (x) => x.matMul(huge).mul(2 ** 40),
    (x) => x.matMul(tiny).mul(1e-20),
    (x) => x.matMul(huge).mul(1e-30),
    (x) => x.matMul(thousand).mul(1e-3),
    (x) => x.matMul(one).add(3e38).add(-3e38),
    (x) => ((y) => y.mul(y.sigmoid()))(x.matMul(one)),
    (x) => ((y) => y.mul(gate(y)).div(6))(x.matMul(one)),
    (x) => ((y) => y.mul(gate(y).mul(1 / 6)))(x.matMul(one)),
    (x) => ((y) => y.div(6).mul(gate(y)))(x.matMul(one)),
    (x) => x.reshape([1, -1, 1, 1]).tile([1, 1, 1, 4]).pad(margins).depthwiseConv2d(filter, 1, 'valid'),
  ];
  const kindOf = (value) => (Number.isFinite(value) ? Math.abs(Math.sign(value)) : value);
  for (const fn of rewritten) {
    withCompiled(fn, (f) => {
      const [got, want] = [f.profile(column).result, fn(column)].map((y) => Array.from(y.dataSync(), kindOf));
      assert.deepEqual(got, want, `${fn}\n${f.explain()}`);
    });
  }
});

test('explain gives the steps of the latest call', () => {
  withCompiled(
    (x) => x.square().add(1).cumsum(),
    (f) => {
      assert.equal(f.explain(), 'The function has not been called');
      const steps =
        '2 steps, with a peak of 24 bytes\n1. fused loop (square, add) -> float32 [3]\n2. cumsum -> float32 [3]';
      f(vector(1, 2, 3));
      assert.equal(f.explain(), `${steps}\nThis plan is not in use yet, so the ops ran one by one.`);
      for (const x of [vector(1, 2), vector(1, 2, 3)]) f(x);
      assert.equal(f.explain(), steps);
    },
  );
});

test('profile makes one call, and times each step', () => {
  for (const pure of [false, true]) {
    const body = (f) => {
      for (const call of CALLS) {
        const {result, steps} = f.profile(vector(1, 2));
        assert.deepEqual([result.arraySync(), f.runs], [[2, 7], pure ? Math.min(call, 2) : call]);
        assert.deepEqual(
          steps.map(({name}) => name),
          ['fused loop (square, add) -> float32 [2]', 'cumsum -> float32 [2]'],
        );
        assert.ok(steps.every(({milliseconds}) => milliseconds >= 0));
      }
    };
    withCompiled((x) => x.square().add(1).cumsum(), body, {pure});
  }
});

test('dispose frees the plans, also from within the function, and `using` calls it', () => {
  const [x, {cacheBytes}] = [vector(1), tf.memory()];
  const f = tf.compile((y, disposes) => [y.add(tf.range(0, 1000)).sum(), disposes && f.dispose()]);
  CALLS.forEach(() => f(x));
  assert.ok(tf.memory().cacheBytes > cacheBytes + 4000);
  assert.equal(+f(x, true)[0], 500500);
  assert.equal(tf.memory().cacheBytes, cacheBytes);
  f[Symbol.dispose ?? Symbol.for('Symbol.dispose')]();
  assertRefuses(() => f(x), /^compile: the compiled function is disposed/);
});

test('a compiled function may call another, whose ops join its plan', () => {
  const inner = tf.compile((x) => x.square(), {pure: true});
  CALLS.forEach((x) => inner(vector(x)));
  withCompiled(
    (x) => inner(inner(x).add(1)),
    (outer) => {
      for (const x of CALLS) assert.equal(+outer(vector(x)), (x * x + 1) ** 2);
      assert.deepEqual(stepsIn(outer.explain()), ['fused loop (square, add, square)']);
    },
  );
  inner.dispose();
});

test('what is no synchronous function, or no options, is refused', () => {
  assertRefuses(() => tf.compile(1), /^compile: fn must be a function, got 1/);
  assertRefuses(() => tf.compile(tf.exp, true), /^compile: options must be an object, got true/);
  assertRefuses(() => tf.compile(tf.exp, {pure: 'yes'}), /^compile: pure must be true or false, got 'yes'/);
  const x = ints(1);
  withCompiled(
    async (y) => y.add(await 1),
    (f) => assertRefuses(() => f(x), /^compile: fn must not return a promise/),
  );
});

test('a huge broadcast is never built, whatever changes between calls', () => {
  const LENGTH = 4200;
  const gaps = (x) => x.expandDims(1).sub(x);
  const line = (length, dtype) => tf.range(0, length, 1, dtype).mod(tf.scalar(2, dtype));
  const half = LENGTH ** 2 / 2;
  const cases = [
    [(bound) => gaps(line(LENGTH)).clipByValue(0, bound).sum(), [0.5, 0.25, 1], (bound) => (bound * half) / 2],
    [(exponent) => gaps(line(LENGTH)).abs().pow(exponent).sum(), [1.5, 2.5], () => half],
    [() => gaps(line(LENGTH, 'int32')).abs().mean(), [0], () => 0.5],
    [(length) => gaps(line(length)).abs().sum(), [2, 4, 6, 8, 10, 12, 14, LENGTH], (length) => length ** 2 / 2],
  ];
  const {heapBytes} = tf.memory();
  for (const [fn, calls, want] of cases) {
    withCompiled(fn, (f) => calls.forEach((number) => assert.equal(+f(number), want(number), `${fn}`)));
    assert.ok(tf.memory().heapBytes - heapBytes < 2 * LENGTH ** 2, `${fn}`);
  }
});

test('a product overflows only where the op does', () => {
  const x = vector(1e30, 1e-30, 1e30, 1e-30, 1);
  const fn = () => x.neg().neg().prod();
  withCompiled(fn, (f) => CALLS.forEach(() => assert.equal(+f(), +fn())));
});

test('profile passes on a `this` that it is given', () => {
  withCompiled(
    function (x) {
      return x.mul(this?.scale ?? 1);
    },
    (f) => assert.deepEqual([+f.profile.call({scale: 3}, vector(2)).result, +f.profile(vector(2)).result], [6, 2]),
  );
});
