// `at`, `with`, `T` and `item`, against NumPy's recorded answers (tests/vectors/numpy/record_indexing.py).
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import * as tf from 'tilewise';
import {REALS, assertRefuses, assertTensor, sizeOf, test} from '../../support/index.mjs';
import {decode} from '../../support/vectors.mjs';

const CASES = JSON.parse(readFileSync(new URL('../../vectors/numpy/indexing.json', import.meta.url), 'utf8'));
const ACCEPTED = CASES.filter(({read}) => read);

const counting = (shape) => tf.range(0, sizeOf(shape)).reshape(shape);
const labelOf = ({shape, indices}) => `[${shape}] at ${JSON.stringify(indices)}`;
const valueFor = ({valueShape}) => tf.sub(-1, counting(valueShape));

function assertResults([selected, changed], each) {
  const {shape, read, written} = each;
  const want = Array.from({length: sizeOf(shape)}, (_, position) => position);
  read.values.forEach((position, at) => (want[position] = written[at]));
  assertTensor(selected, read.shape, read.values, {label: labelOf(each)});
  assertTensor(changed, shape, want, {label: `writing ${labelOf(each)}`});
}

test("at and with give NumPy's results", () => {
  for (const each of ACCEPTED) {
    const [x, indices] = [counting(each.shape), decode(each.indices)];
    assertResults([x.at(...indices), x.with(indices, valueFor(each))], each);
    assertTensor(x, each.shape, (_, position) => position, {label: 'x afterwards'});
  }
});

test('they give the same in a plan', () => {
  for (const each of ACCEPTED.filter((_, at) => at % 3 === 0)) {
    // The steps before and after give a view a loop to be part of.
    const compiled = tf.compile((x, indices, value) => [
      x
        .neg()
        .at(...indices)
        .neg(),
      x.with(indices, value),
    ]);
    assertResults(compiled.profile(counting(each.shape), decode(each.indices), valueFor(each)).result, each);
    compiled.dispose();
  }
});

test('they refuse what NumPy refuses', () => {
  const refused = CASES.filter(({read}) => !read);
  assert.ok(refused.length > 20);
  for (const {shape, indices} of refused) {
    const [x, given] = [counting(shape), decode(indices)];
    assertRefuses(() => x.at(...given), /^at: /);
    assertRefuses(() => x.with(given, 0), /^with: /);
  }
});

test('under compile, slices are part of the loop around them, and writing one value under a mask reads nothing', () => {
  const compiled = tf.compile((x) => {
    const sum = x
      .at('1:', '::-2')
      .add(x.at(':-1', '1::2'))
      .add(x.at(-1, null, '::2'));
    return sum.with(sum.greater(5000), 0);
  });
  const {result, steps} = compiled.profile(counting([40, 64]));
  compiled.dispose();
  assert.equal(steps.length, 1, JSON.stringify(steps));
  const sumAt = ([row, column]) => 64 * (2 * row + 40) + 64 + 2 * column;
  assertTensor(result, [39, 32], (index) => (sumAt(index) > 5000 ? 0 : sumAt(index)));
});

test('plain lists, typed arrays and BigInts are indices too', () => {
  const x = counting([2, 3]);
  assertTensor(x.at([1, -2], Int8Array.of(0, -1)), [2], [3, 2]);
  assertTensor(x.at(1n, [true, false, true]), [2], [3, 5]);
  assertTensor(x.at([]), [0, 3], []);
  assertTensor(x.at(true, ' -1 : ', '-99999999999999999999:+2'), [1, 1, 2], [3, 4]);
  assertTensor(x.at('::99999999999999999999', '::-99999999999'), [1, 1], [2]);
  assertTensor(x.with([1, 0], 9), [2, 3], [0, 1, 2, 9, 4, 5]);
  assertTensor(x.with([[1, 0]], [[7], [8]]), [2, 3], [8, 8, 8, 7, 7, 7]);
  assertTensor(x.with([false, true], 9), [2, 3], [0, 1, 2, 9, 9, 9]);
  assertTensor(x.with(-1, [[[7, 8, 9]]]), [2, 3], [0, 1, 2, 7, 8, 9]);
});

test('every dtype stays, and the value is cast to it', () => {
  for (const dtype of REALS) {
    const x = tf.zeros([3], dtype);
    for (const indices of [1, '1::-2', [[-2]], [false, true, false]]) {
      for (const value of [1.5, tf.scalar(1.5, 'float64')]) {
        const got = x.with(indices, value).at([1, 0]);
        assert.equal(got.dtype, dtype);
        assert.deepEqual(Array.from(got.dataSync(), Number), [dtype.startsWith('float') ? 1.5 : 1, 0]);
      }
    }
  }
  assert.equal(tf.zeros([1], 'float64').with(0, 0.1).item(), 0.1);
  assert.equal(
    tf
      .zeros([1], 'uint64')
      .with(0, 2n ** 64n - 1n)
      .item(),
    2n ** 64n - 1n,
  );
  assert.deepEqual(tf.tensor(['a', 'b', 'c']).with([true, false, false], 'z').at('::-2').arraySync(), ['c', 'z']);
  assert.deepEqual(
    tf
      .complex([1, 2], [3, 4])
      .with([[0]], [5])
      .at('::-1')
      .arraySync(),
    [2, 4, 5, 0],
  );
});

test('T reverses the axes, and item gives one element', () => {
  const x = counting([2, 3, 1]);
  assertTensor(x.T, [1, 3, 2], [0, 3, 1, 4, 2, 5]);
  assert.deepEqual([x.max().item(), x.item(-2), x.item(1, -3, 0), x.greater(4).any().item()], [5, 4, 3, true]);
  assert.deepEqual([tf.tensor([['a']]).item(), tf.complex(1, 2).item()], ['a', [1, 2]]);
});

test('the error for indices that have turned into floats says what to write', () => {
  const [x, ids] = [counting([3]), tf.tensor([0, 1], undefined, 'int32')];
  const [floats, whole] = [ids.add(1), ids.add(tf.scalar(1, 'int32'))];
  for (const name of ['gather', 'at']) {
    assertRefuses(() => x[name](floats), /got float32; write \.cast\('int32'\), or .* tf\.scalar\(1, 'int32'\)/);
    for (const indices of [floats.cast('int32'), whole]) assertTensor(x[name](indices), [2], [1, 2]);
  }
});

test('a mistake is named', () => {
  const x = counting([2, 3]);
  const bytes = x.cast('uint8');
  for (const [call, message] of [
    [() => x.at(0, -4), /^at: index -4 is out of range for axis 1 of shape \[2,3\]/],
    [() => x.at([0, -3]), /^at: indices holds -3, which is out of range for a size of 2/],
    [() => x.at(tf.tensor([2n ** 32n])), /^at: indices holds .* out of range/],
    [() => x.at(0, 0, 0), /^at: the indices name 3 axes, but x has shape \[2,3\]/],
    [() => x.at('1:, 0'), /^at: each index must be an integer, one slice .* got '1:, 0'/],
    [() => x.at(0.5), /got 0.5/],
    [() => x.at(undefined), /got undefined/],
    [() => x.at([0.5]), /^at: an index must be a list of whole numbers/],
    [() => x.at([2 ** 32]), /^at: an index must be a list of whole numbers/],
    [() => x.at(tf.tensor([1])), /must have an integer dtype, got float32/],
    [() => x.at('::0'), /^at: the step of a slice must be other than 0/],
    [() => x.at([true, false, true]), /^at: a mask of shape \[3\] does not match shape \[2,3\] from axis 0 on/],
    [() => x.with(0, [1, 2]), /^with: value of shape \[2\] does not broadcast to the shape \[3\]/],
    [() => x.with([true, true], [1, 2]), /^with: value of shape \[2\] does not broadcast to the shape \[2,3\]/],
    [() => x.with(0, tf.complex(1, 2)), /^with: value is complex64, which float32 cannot hold/],
    [() => bytes.with(0, 256), /^with: value must be within the range of uint8, got 256/],
    [() => bytes.with(0, NaN), /^with: value must be within the range of uint8, got NaN/],
    [() => x.item(), /^item: x must have one element, got shape \[2,3\]/],
    [() => x.item(0, 0, 0), /^item: position must be one index, or one for each axis/],
  ]) {
    // The call's own arguments are not leaks.
    assertRefuses(() => tf.tidy(call), message);
  }
});
