// What must be fused, and that every formula and epilogue gives what its op gives.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {seeded, test} from '../support/index.mjs';
import {assertSame, stepsIn, withoutNewModules} from './programs.mjs';

/** Compares a plan with the uncompiled function, and returns the plan's steps and its peak of bytes. */
function check(fn, makeArguments, tolerance = 0) {
  const compiled = tf.compile(fn);
  const inputs = makeArguments();
  const [got, want, text] = [[compiled.profile(...inputs).result].flat(), [fn(...inputs)].flat(), compiled.explain()];
  compiled.dispose();
  want.forEach((x, i) => assertSame(got[i], x, tolerance, `${fn}\n${text}\nresult ${i}`));
  return {steps: stepsIn(text), peak: Number(/peak of (\d+)/.exec(text)[1])};
}

const random = seeded(1);
const shaped = (shapes, dtype) => () => shapes.map((shape) => random.tensor(shape, dtype));

/** Name to the shapes of the arguments and the function. */
const ONE_LOOP = {
  'a chain with broadcasting, casts and where': [
    [[37, 50], [50], [37, 1]],
    (x, row, column) => tf.where(x.greater(row), x.mul(column).tanh(), x.less(0).cast(x.dtype)),
  ],
  'several outputs': [
    [
      [40, 33],
      [40, 33],
    ],
    (m, g) => ((next) => [next, next.square(), next.sub(g)])(m.mul(0.9).add(g)),
  ],
  'channels of an image': [[[40, 50, 3], [3]], (x, mean) => x.div(255).sub(mean).clipByValue(-0.5, 0.5)],
  'a stencil': [
    [[40, 70]],
    (u) =>
      tf
        .addN(
          [
            [1, 1],
            [0, 1],
            [2, 1],
            [1, 0],
            [1, 2],
          ].map((corner) => u.slice(corner, [38, 68])),
        )
        .mul(0.2),
  ],
  'views of every kind': [
    [[70, 40], [2, 1400], [70]],
    (a, b, c) =>
      a
        .transpose()
        .add(b.reshape([40, 70]).reverse(1))
        .mul(c.broadcastTo([40, 70])),
  ],
  'the nearest centre': [
    [
      [500, 3],
      [16, 3],
    ],
    (p, c) => p.expandDims(1).sub(c).square().sum(2).min(1),
  ],
  'the index of the nearest centre': [
    [
      [500, 2],
      [9, 2],
    ],
    (p, c) => p.expandDims(1).sub(c).abs().max(2).argMin(1),
  ],
  'forces between bodies': [
    [[100, 3]],
    (at) => ((apart) => apart.mul(apart.square().sum(2, true).add(0.5).rsqrt()).sum(1))(at.sub(at.expandDims(1))),
  ],
  'a layer norm': [
    [[9, 700], [700]],
    (x, gain) => (({mean, variance}) => x.sub(mean).mul(variance.add(1e-5).rsqrt()).mul(gain))(tf.moments(x, -1, true)),
  ],
  'a softmax down the columns': [[[20, 90]], (x) => ((e) => e.div(e.sum(0)))(x.sub(x.max(0)).exp())],
  'unit vectors': [[[300, 4]], (x) => x.div(x.norm('euclidean', 1, true))],
  'a change of colour space': [
    [[30, 30, 3]],
    (x) => (([r, g, b]) => tf.stack([r.add(g), g.sub(b), r.mul(b)], 2))(x.unstack(2)),
  ],
  'one picture over another': [
    [
      [20, 30, 4],
      [20, 30, 4],
    ],
    (top, bottom) => {
      const [[colour, alpha], [under, underAlpha]] = [top, bottom].map((x) => x.split([3, 1], 2));
      const shown = underAlpha.mul(tf.sub(1, alpha));
      return tf.concat([colour.mul(alpha).add(under.mul(shown)), alpha.add(shown)], 2);
    },
  ],
};

for (const [name, [shapes, fn]] of Object.entries(ONE_LOOP)) {
  test(`${name} is one loop`, () => {
    const run = (dtype) => assert.match(check(fn, shaped(shapes, dtype), 1e-4).steps.join('\n'), /^fused loop \(.*\)$/);
    run('float32');
    run('float64');
    withoutNewModules(() => run('float32'));
  });
}

test('a reduction along any axes never builds what feeds it', () => {
  for (const axes of [0, 1, 2, [0, 1], [0, 2], [1, 2], undefined]) {
    const {peak} = check(
      (a, b) => a.mul(b).sum(axes),
      shaped(
        [
          [50, 1, 150],
          [1, 140, 150],
        ],
        'int32',
      ),
    );
    assert.ok(peak < 100e3, `axes ${axes} take ${peak} bytes`);
  }
});

test('loops are right for rows of every length, and for every choice of channels', () => {
  for (const dtype of ['float32', 'float64']) {
    for (let length = 1; length <= 35; length++) {
      const fn = (x, column) => {
        const inner = x.slice([0, 1], [-1, length]).mul(column);
        return [inner.add(1), inner.greater(0), inner.abs().max(0)];
      };
      check(
        fn,
        shaped(
          [
            [5, length + 2],
            [5, 1],
          ],
          dtype,
        ),
      );
    }
  }
  for (const channels of [2, 3, 4]) {
    for (let chosen = 1; chosen < 2 ** channels; chosen++) {
      const fn = (x) => {
        const planes = x.unstack(1).filter((_, channel) => chosen & (1 << channel));
        return tf.stack(
          planes.map((plane) => plane.sub(planes[0].square())),
          1,
        );
      };
      check(fn, shaped([[70 + chosen, channels]]));
    }
  }
});

test('a value that is one step from its source is computed again rather than stored', () => {
  const standardise = (x) => {
    const centred = x.sub(x.mean(0));
    return centred.div(centred.square().mean(0).sqrt());
  };
  const {peak} = check(standardise, shaped([[500, 40]]), 1e-5);
  assert.ok(peak < 1.1 * 4 * 500 * 40, `it takes ${peak} bytes`);
});

test('a broadcast that two loops need is computed twice rather than stored', () => {
  const fn = (a, b) => ((gaps) => [gaps.min(0), gaps.max(1)])(a.sub(b).abs());
  assert.ok(check(fn, shaped([[600, 1], [500]])).peak < 100e3);
});

test('a broadcast that takes a slow step is stored rather than computed twice', () => {
  const fn = (a, b) => ((weights) => [weights.min(0), weights.max(1)])(a.sub(b).exp());
  assert.equal(`${check(fn, shaped([[600, 1], [500]])).steps}`.match(/exp/g).length, 1);
});

test('ops on many short axes run one by one', () => {
  const shapes = [Array(16).fill(2), Array(8).fill([1, 2]).flat()];
  assert.deepEqual(check((x, y) => x.mul(y).add(1).max(3), shaped(shapes)).steps.slice(0, 2), ['mul', 'add']);
});

test('a long chain of views is cut, so that no loop follows all of it', () => {
  const turns = Array.from({length: 4000});
  check((x) => turns.reduce((y) => y.transpose().reverse(0), x).exp(), shaped([[3, 4]]));
  function consume(rest) {
    let state = rest.max(0);
    for (; rest.shape[0] > 1; rest = rest.slice(1)) state = state.add(rest.slice(0, 1)).cumsum(1).tanh();
    return state;
  }
  const {steps} = check(consume, shaped([[300, 4]]));
  assert.ok(steps.every((step) => step.split('view').length < 20));
});

test('an unrolled loop keeps one copy of its weights', () => {
  const weights = random.tensor([64, 64]);
  const turns = [
    (y) => y.matMul(weights.transpose()).tanh(),
    (y, _, turn) => y.matMul(weights).mul(1 / (8 + turn)),
    (y) => y.add(weights.cast('float64')).max(0, true),
  ];
  for (const turn of turns) {
    const compiled = tf.compile((x) => Array.from({length: 100}).reduce(turn, x));
    const {cacheBytes} = tf.memory();
    tf.tidy(() => void compiled.profile(tf.ones([1, 64])));
    const held = tf.memory().cacheBytes - cacheBytes;
    compiled.dispose();
    assert.ok(held < 8 * 4 * weights.size, `${turn} holds ${held} bytes`);
  }
});

test('constants that differ in one element are told apart', () => {
  for (const dtype of ['float32', 'float64', 'uint8']) {
    const masks = tf.unstack(tf.eye(70).cast(dtype));
    check((x) => masks.map((mask) => x.mul(mask)), shaped([[70]], dtype));
  }
});

test('a power takes the kernel that the op takes', () => {
  for (const dtype of ['float32', 'float64', 'int32']) {
    check((x) => [1, 2, 3].map((exponent) => x.abs().pow(exponent)), shaped([[2000]], dtype));
    check(
      (x, exponent) => x.abs().pow(exponent),
      () => [random.tensor([2000], dtype), tf.scalar(2, dtype)],
    );
  }
});

test('a long sum does not drift', () => {
  for (const [shape, axis] of [
    [[1 << 20], 0],
    [[8, 4096], 1],
    [[1 << 16, 8], 0],
  ]) {
    check(
      (x) => x.square().mean(axis),
      () => [tf.fill(shape, 0.1)],
      4e-8,
    );
  }
});

test('values are freed at their last use', () => {
  const fn = (x) => Array.from({length: 20}).reduce((y) => y.cumsum(1).tanh(), x);
  assert.equal(check(fn, shaped([[10, 100]])).peak, 2 * 4000);
});

test('dead steps are dropped, repeats merged and constants folded', () => {
  const fn = (x) => {
    x.cumprod();
    return x.cumsum().add(x.cumsum()).add(tf.range(0, 5).exp().cumsum());
  };
  assert.deepEqual(check(fn, shaped([[5]])).steps, ['cumsum', 'fused loop (add, add)']);
});

test('an unrolled loop of any length keeps a few values alive', () => {
  const fn = (x) => Array.from({length: 3000}).reduce((y, _, step) => y.mul(0.5).add(step % 7), x);
  assert.ok(check(fn, shaped([[8]])).peak <= 64);
});

test('every elementwise op gives its own bits in a loop, on every pair of awkward values', () => {
  const awkward = {
    float32: [NaN, Infinity, -Infinity, 0, -0, 0.5, -1.5, 2.5, 6, 7, 3e9, -3e9, 1e-40],
    int32: [0, 1, -1, 6, 7, 2 ** 31 - 1, -(2 ** 31), 70000, -3],
    uint8: [0, 1, 127, 128, 255],
    bool: [0, 1, 1, 0, 1],
  };
  awkward.float64 = awkward.float32;
  const unary = 'abs neg square relu relu6 round ceil floor sqrt rsqrt reciprocal isNaN bitwiseNot logicalNot';
  const binary = `add sub mul div floorDiv squaredDifference maximum minimum prelu equal notEqual less lessEqual bitwiseAnd
    bitwiseOr bitwiseXor logicalAnd logicalOr logicalXor`;
  const calls = [
    ...unary.split(' ').map((name) => (a) => tf[name](a)),
    ...binary.split(/\s+/).map((name) => (a, b) => tf[name](a, b)),
    ...['float32', 'int32', 'bool'].map((dtype) => (a) => a.cast(dtype)),
    (a) => a.step(3),
    (a) => a.clipByValue(-1.5, 6.5),
    (a, b) => tf.where(a.less(b), a, b),
  ];
  let inLoops = 0;
  for (const [dtype, values] of Object.entries(awkward)) {
    const x = tf.tensor(values, undefined, dtype);
    // A view of each operand makes even one op a loop.
    const inLoop = (call) => (y) => call(y.reverse().expandDims(1), y.reverse());
    for (const fn of calls.map(inLoop)) {
      let want;
      try {
        want = fn(x);
      } catch {
        continue;
      }
      const compiled = tf.compile(fn);
      const {result, steps} = compiled.profile(x);
      const got = result.dataSync();
      compiled.dispose();
      if (steps.length === 1 && steps[0].name.startsWith('fused loop')) inLoops++;
      want
        .dataSync()
        .forEach((need, i) => assert.ok(Object.is(got[i], need), `${dtype} ${fn}: ${got[i]}, not ${need}`));
    }
  }
  assert.ok(inLoops > 130, `only ${inLoops} ran as one fused loop`);
});

test("a loop that divides by a number gives the op's own bits", () => {
  const whole = tf.range(-3000, 3000);
  const special = tf.tensor([NaN, Infinity, -Infinity, -0, 3.4e38, -1e-30]);
  const x = tf.concat([whole, special, tf.randomUniform([20000], -60, 80, 'float32', 1).exp()]);
  const divisors = [2, 3, 6, 7, 10, 100, 127.5, 255, 256, 65535, 262143.5, 0.3, -255, 16777215];
  const copies = divisors.map(() => x.mul(1));
  // Loops that differ only in the divisor must not share their code.
  const compiled = tf.compile((ys) => ys.map((y, at) => y.div(divisors[at]).neg()));
  const {result} = compiled.profile(copies);
  compiled.dispose();
  divisors.forEach((divisor, at) =>
    assert.deepEqual(result[at].dataSync(), x.div(divisor).neg().dataSync(), `${divisor}`),
  );
});

test('a product takes on the steps around it', () => {
  const [filter, depthwise, vector] = [[3, 3, 6, 6], [3, 3, 6, 1], [6]].map((shape) => random.tensor(shape));
  const matrix = random.tensor([6, 6]);
  const margins = [
    [0, 0],
    [0, 2],
    [1, 1],
    [0, 0],
  ];
  const normalised = (y) => tf.batchNorm(y, vector, vector.abs(), vector.neg(), vector.square());
  const hardSwish = (y) => y.mul(y.add(3).relu6()).mul(1 / 6);
  const cases = {
    'conv2d + scale + shift + clamp to [0,6]': (x) =>
      normalised(x.pad(margins).conv2d(filter, 2, 'valid'))
        .relu()
        .minimum(6),
    'conv2d + bias + residual + tanh': (x) => x.conv2d(filter, 1, 'same').add(vector).add(x).tanh(),
    'depthwiseConv2d + scale + shift + hardSwish': (x) =>
      hardSwish(normalised(x.depthwiseConv2d(depthwise, 1, 'same'))),
    'depthwiseConv2d + prelu': (x) => x.pad(margins).depthwiseConv2d(depthwise, 1, 1).prelu(vector),
    'conv2dTranspose + scale + shift + timesSigmoid': (x) =>
      ((y) => y.mul(y.sigmoid()))(normalised(x.conv2dTranspose(filter, [2, 10, 14, 6], 2, 'same'))),
    'matMul + bias + residual': (x) => x.reshape([70, 6]).matMul(matrix, false, true).reshape(x.shape).sub(2).add(x),
    'matMul + bias + scale + shift + prelu': (x) => x.matMul(matrix).add(vector).mul(3).add(vector).prelu(vector),
    'matMul + bias + prelu': (x) =>
      tf.fused.matMul({a: x.transpose([0, 1, 3, 2]), b: x, bias: 2, activation: 'leakyrelu'}),
  };
  for (const [step, fn] of Object.entries(cases))
    assert.deepEqual(check(fn, shaped([[2, 5, 7, 6]]), 1e-4).steps, [step]);
});

test('a product that is used twice is computed once', () => {
  const fn = (a, b) => ((y) => [y.relu(), y.add(1)])(a.matMul(b));
  assert.deepEqual(
    check(
      fn,
      shaped([
        [5, 7],
        [7, 9],
      ]),
    ).steps,
    ['matMul', 'fused loop (relu, add)'],
  );
});
