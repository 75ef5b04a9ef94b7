import assert from 'node:assert/strict';
import tfjs from '@tensorflow/tfjs-core';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';

const wordOf = ({int, pick}, letters, most) => Array.from({length: int(0, most)}, () => pick(letters)).join('');

test("stringToHashBucketFast agrees with tfjs's FarmHash at every length", () => {
  const {int} = seeded(1);
  const strings = Array.from({length: 300}, (_, length) => Uint8Array.from({length}, () => int(0, 255)));
  for (const buckets of [1, 1000003, 2 ** 31 - 1, 2 ** 31]) {
    const want = ([at]) => Number(BigInt(tfjs.util.fingerPrint64(strings[at]).toString()) % BigInt(buckets));
    assertTensor(tf.string.stringToHashBucketFast(strings, buckets), [300], want, {dtype: 'int32'});
  }
  assertRefuses(() => tf.string.stringToHashBucketFast(['a'], 2 ** 31 + 1), /numBuckets/);
  assertRefuses(() => tf.string.stringToHashBucketFast(Float32Array.of(1), 2), /input must have dtype string/);
});

test('strings compare by their bytes, and broadcast', () => {
  const random = seeded(2);
  // The last two are in the other order in UTF-16.
  const words = (length) => Array.from({length}, () => wordOf(random, ['a', 'B', '\0', 'é', '\uffee', '😀'], 2));
  const [a, b] = [words(40), words(30)];
  const order = ([i, j]) => Buffer.compare(Buffer.from(a[i]), Buffer.from(b[j]));
  const column = tf.tensor(a, [40, 1]);
  assertTensor(column.less(b), [40, 30], (index) => +(order(index) < 0));
  assertTensor(column.lessEqual(b), [40, 30], (index) => +(order(index) <= 0));
  assertTensor(column.greater(b), [40, 30], (index) => +(order(index) > 0));
  assertTensor(column.greaterEqual(b), [40, 30], (index) => +(order(index) >= 0));
  assertRefuses(() => tf.less('a', 1), /less: dtypes string and float32 do not mix/);
});

test("stringSplit agrees with JavaScript's split", () => {
  const random = seeded(3);
  for (let round = 0; round < 100; round++) {
    const strings = Array.from({length: random.int(0, 5)}, () => wordOf(random, ['a', 'b', ' ', ','], 8));
    const [delimiter, skipEmpty] = [random.pick(['', ' ', ', ']), random.pick([true, false])];
    const cut = (text) => (text ? text.split(delimiter && new RegExp(`[${delimiter}]`)) : []);
    const rows = strings.map((text) => cut(text).filter((token) => token || !skipEmpty));
    const {indices, values, shape} = tf.string.stringSplit(strings, delimiter, skipEmpty);
    assert.deepEqual(values.dataSync(), rows.flat());
    assert.deepEqual(
      indices.arraySync(),
      rows.flatMap((tokens, row) => tokens.map((_, column) => [row, column])),
    );
    assert.deepEqual(shape.arraySync(), [rows.length, Math.max(0, ...rows.map((tokens) => tokens.length))]);
  }
  assert.deepEqual(tf.string.stringSplit(['é'], '').shape.arraySync(), [1, 2]);
});

test('stringNGrams agrees with windows over padded rows', () => {
  const random = seeded(4);
  for (let round = 0; round < 300; round++) {
    const rows = [['é'], ...Array.from({length: 3}, () => [...wordOf(random, ['a', 'b', 'c'], 4)])];
    const [widths, padWidth, preserve] = [[random.int(1, 6), random.int(3, 6)], random.int(-1, 3), random.int(0, 1)];
    const padded = (row, pads) => [...Array(pads).fill('<'), ...row, ...Array(pads).fill('>>')];
    const gramsOf = (row) => {
      const grams = widths.flatMap((width) => {
        const all = padded(row, padWidth < 0 ? width - 1 : Math.min(padWidth, width - 1));
        return all.slice(width - 1).map((_, at) => all.slice(at, at + width).join('·'));
      });
      return preserve && row.length && !grams.length ? [padded(row, padWidth).join('·')] : grams;
    };
    const splitsOf = (lists) => lists.reduce((ends, list) => [...ends, ends.at(-1) + list.length], [0]);
    const got = tf.string.stringNGrams(rows.flat(), splitsOf(rows), '·', widths, '<', '>>', padWidth, !!preserve);
    assert.deepEqual(got.nGrams.dataSync(), rows.flatMap(gramsOf));
    assert.deepEqual(got.nGramsSplits.arraySync(), splitsOf(rows.map(gramsOf)));
  }
  assertRefuses(() => tf.string.stringNGrams(['a'], [0, 1], '', [2 ** 30], '', '', -1, false), /limit/);
  assertRefuses(() => tf.string.stringNGrams(['a'], [0, 1], '', [0], '', '', 0, false), /nGramWidths/);
});

test('staticRegexReplace sees characters and keeps the shape', () => {
  assertTensor(tf.string.staticRegexReplace([['né'], ['éé']], 'é', '<$&>', false), [2, 1], ['n<é>', '<é>é']);
  assertRefuses(() => tf.string.staticRegexReplace(['a'], '(', ''), /pattern must be a regular expression/);
});
