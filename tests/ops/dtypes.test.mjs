// Every op over every dtype: it refuses the dtype clearly, or agrees with itself in float64.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as tf from 'tilewise';
import {FLOATS, assertTensor, seeded, sizeOf} from '../support/index.mjs';
import {DTYPES, OTHERS, TABLE} from '../support/op-table.mjs';

const bitsOf = (dtype) => Number(/int(\d+)/.exec(dtype)?.[1] ?? 0);
const isComplex = (dtype) => dtype.startsWith('complex');
const wrap = (value, dtype) => BigInt[dtype[0] === 'u' ? 'asUintN' : 'asIntN'](bitsOf(dtype), value);
const tensorsIn = (result) => (result instanceof tf.Tensor ? [result] : Object.values(result).flatMap(tensorsIn));

/** Strings spell their numbers, with the empty one for zero. */
function make(values, shape, dtype) {
  if (dtype === 'string')
    return tf.tensor(
      values.map((value) => `${value || ''}`),
      shape,
      dtype,
    );
  return isComplex(dtype) ? tf.tensor(values, shape).cast(dtype) : tf.tensor(values, shape, dtype);
}

let litter = 0;
/** Leaves different bytes in freed memory each time, so that two results which were never written differ. */
function soil() {
  tf.dispose([16, 64, 128, 256, 512, 1024].map((bytes) => tf.fill([bytes], 1 + (litter++ % 100), 'uint8')));
}

/**
 * The results of an op, as plain data, on operands of `dtype` whose small values suit `like`. `edit(value, position)` changes
 * them, and the axes of length `empty` get none.
 */
async function run(name, dtype, like, {edit = (value) => value, empty} = {}) {
  const random = seeded(1);
  const [low, high] = like === 'bool' ? [0, 1] : [/^(u|string)/.test(like) ? 0 : -3, 7];
  const operands = [];
  let position = 0;
  const operand = (values, shape) => operands[operands.push(make(values, shape, dtype)) - 1];
  const x = (...lengths) => {
    const shape = lengths.map((length) => (length === empty ? 0 : length));
    return operand(
      Array.from({length: sizeOf(shape)}, () => edit(random.int(low, high), position++)),
      shape,
    );
  };
  x.of = (nested) => {
    const shape = tf.tidy(() => tf.tensor(nested).shape);
    return operand(
      [nested].flat(2).map((value) => edit(Math.min(value, like === 'bool' ? 1 : value))),
      shape,
    );
  };
  const op = name.split('.').reduce((scope, key) => scope[key], tf);
  if (empty) soil();
  const answer = await TABLE[name].call(op, x);
  const results = tensorsIn(typeof answer === 'boolean' ? tf.scalar(answer) : answer);
  const data = results.map((result) => ({shape: result.shape, dtype: result.dtype, values: result.dataSync()}));
  tf.dispose([results, operands]);
  return Object.assign(data, {operands: position, lengths: new Set(operands.flatMap(({shape}) => shape))});
}

function agrees(have, need, dtype, round = (whole) => whole) {
  if (dtype === 'string') return Number(have) === Number(need);
  if (dtype === 'bool') return have === Number(Boolean(need));
  if (bitsOf(dtype)) return BigInt(have) === wrap(BigInt(round(need)), dtype);
  return Object.is(have + 0, need + 0) || Math.abs(have - need) <= 1e-4 * Math.max(1, Math.abs(need));
}

function assertAgree(got, want, label, round) {
  assert.deepEqual(
    got.map(({shape}) => shape),
    want.map(({shape}) => shape),
    `${label}: shapes`,
  );
  got.forEach(({dtype, values}, result) => {
    let needed = [...want[result].values];
    if (isComplex(dtype) && !isComplex(want[result].dtype)) needed = needed.flatMap((real) => [real, real * 0]);
    const at = needed.findIndex((need, i) => !agrees(values[i], need, dtype, round));
    if (at >= 0) assert.fail(`${label}: ${dtype} result ${result} has ${values[at]} at ${at}, want ${needed[at]}`);
  });
}

/** Values that a float of the same width cannot hold: next to each other where order counts, else multiples. */
async function checkLargeIntegers(name, dtype, small) {
  const {selects, degree} = TABLE[name];
  const top = 1n << BigInt(bitsOf(dtype) - (dtype[0] === 'u' ? 1 : 2));
  const factor = top / 8n + 1n;
  const shift = (value) => BigInt(value) + BigInt(Math.sign(value)) * top;
  const grow = selects ? shift : (value) => BigInt(value) * factor;
  const grown = selects ? shift : (value) => BigInt(value) * factor ** BigInt(degree);
  const want = small.map((result) =>
    result.dtype === 'float64' ? {...result, values: Array.from(result.values, grown)} : result,
  );
  const got = await run(name, dtype, dtype, {edit: grow});
  got.forEach((result, i) =>
    assert.ok(want[i].dtype !== 'float64' || bitsOf(result.dtype), `large ${dtype} gives ${result.dtype}`),
  );
  assertAgree(got, want, `large ${dtype}`);
}

/** Puts a NaN in each position in turn. It must reach every float that the element there has a say in. */
async function checkNaN(name, reference, count) {
  for (let at = 0; at < Math.min(count, 40); at++) {
    const put = (dtype, value) =>
      run(name, dtype, 'float32', {edit: (old, position) => (position === at ? value : old)});
    const got = await put('float32', NaN);
    assertAgree(got, await put(reference, NaN), `NaN at ${at}`);
    if (TABLE[name].skipsNaN) continue;
    const [low, high] = [await put('float32', -9), await put('float32', 9)];
    got.forEach(({dtype, values}, result) => {
      const depends = (i) => !agrees(low[result].values[i], high[result].values[i], dtype);
      const dropped = FLOATS.includes(dtype) && values.some((value, i) => !Number.isNaN(value) && depends(i));
      assert.ok(!dropped, `result ${result} drops a NaN at ${at}`);
    });
  }
}

const refusalOf = (name) => ({name: 'Error', message: new RegExp(`^(\\w+\\.)?${name.split('.').at(-1)}: `)});

async function checkEmptyAxes(name, dtype, reference, lengths) {
  for (const empty of lengths) {
    const want = await run(name, reference, dtype, {empty}).catch(() => null);
    const got = run(name, dtype, dtype, {empty});
    if (want) assertAgree(await got, want, `${dtype} with ${empty} emptied`, TABLE[name].round);
    else await assert.rejects(got, refusalOf(name), `${dtype} with ${empty} emptied`);
  }
}

test('the table has every public op', () => {
  const names = Object.entries(tf)
    .filter(([name]) => !OTHERS.includes(name))
    .flatMap(([name, value]) =>
      typeof value === 'function'
        ? [name]
        : Object.keys(value)
            .filter((key) => typeof value[key] === 'function')
            .map((key) => `${name}.${key}`),
    );
  assert.deepEqual(names.filter((name) => !OTHERS.includes(name)).sort(), Object.keys(TABLE).sort());
});

for (const [name, {dtypes, selects, degree, round}] of Object.entries(TABLE)) {
  const reference = dtypes.includes('float64') ? 'float64' : dtypes[0];
  test(`${name} over every dtype`, async () => {
    for (const dtype of DTYPES) {
      if (!dtypes.includes(dtype)) {
        const explains = ({message}) => refusalOf(name).message.test(message) && message.includes(dtype);
        await assert.rejects(run(name, dtype, dtype), explains, `${dtype} is refused by name`);
        continue;
      }
      const want = await run(name, reference, dtype);
      assertAgree(await run(name, dtype, dtype), want, dtype, round);
      await checkEmptyAxes(name, dtype, reference, want.lengths);
      if (bitsOf(dtype) >= 32 && (selects || degree !== undefined)) await checkLargeIntegers(name, dtype, want);
      if (dtype === 'float32') await checkNaN(name, reference, want.operands);
    }
  });
}

test('einsum promotes its operands first, and keeps that dtype whichever axes it sums', () => {
  tf.tidy(() => {
    const bytes = tf.tensor([200, 100], [2], 'uint8');
    assertTensor(tf.einsum('i->', bytes), [], [44], {dtype: 'uint8'});
    assertTensor(tf.einsum('i,->', bytes, tf.scalar(2n ** 53n + 1n, 'uint64')), [], [300n * (2n ** 53n + 1n)]);
    assertTensor(tf.einsum('i,->', tf.tensor([2 ** 30, 2 ** 30], [2], 'int32'), 1), [], [2 ** 31]);
  });
});

test('comparing int32 with float32 does not round the integer', () => {
  tf.tidy(() => {
    const [integer, float] = [tf.scalar(2 ** 24 + 1, 'int32'), tf.scalar(2 ** 24)];
    const answers = {equal: 0, notEqual: 1, less: 0, lessEqual: 0, greater: 1, greaterEqual: 1};
    for (const [name, want] of Object.entries(answers))
      assertTensor(tf[name](integer, float), [], [want], {label: name});
    assertTensor(tf.less(float, integer), [], [1]);
  });
});
