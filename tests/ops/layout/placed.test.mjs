// `sliceUpdate`, and `slice` from a tensor.
import * as tf from 'tilewise';
import {REALS, assertRefuses, assertTensor, reader, seeded, test} from '../../support/index.mjs';

const random = seeded(3);
const ints = (values) => tf.tensor(values, undefined, 'int32');

test('sliceUpdate replaces the block that slice reads, and leaves x as it was', () => {
  for (let trial = 0; trial < 200; trial++) {
    const [shape, dtype] = [Array.from({length: random.int(1, 4)}, () => random.int(0, 6)), random.pick(REALS)];
    const size = shape.map((length) => random.int(Math.min(length, trial % 9), length));
    const begin = shape.map((length, axis) => random.int(0, length - size[axis])).slice(0, random.int(0, 5));
    const [x, update] = [shape, size].map((each) => random.tensor(each, dtype));
    const [before, old, fresh] = [x.dataSync(), reader(x), reader(update)];
    const got = tf.sliceUpdate(x, update, trial % 2 ? begin : ints(begin));
    assertTensor(got, shape, (index) => {
      const within = index.map((at, axis) => at - (begin[axis] ?? 0));
      return within.every((at, axis) => at >= 0 && at < size[axis]) ? fresh(within) : old(index);
    });
    assertTensor(got.slice(ints(begin), size), size, update.dataSync(), {dtype});
    assertTensor(x, shape, before);
  }
});

test('begin may be one index, and a size may be left open', () => {
  const x = tf.range(0, 6, 1, 'int32').reshape([3, 2]);
  assertTensor(x.sliceUpdate([[8, 9]], 1), [3, 2], [0, 1, 8, 9, 4, 5], {dtype: 'int32'});
  assertTensor(x.slice(ints(1), 1), [1, 2], [2, 3]);
  assertTensor(x.slice(ints([1]), [2, -1]), [2, 2], [2, 3, 4, 5]);
  assertTensor(x.slice(ints([1, 1]), [-1, 1]), [2, 1], [3, 5]);
  assertTensor(x.slice(ints([2, 1])), [1, 1], [5]);
});

test('a block that does not lie within x is refused', () => {
  const [x, row] = [tf.ones([3, 2]), tf.ones([1, 2])];
  for (const begin of [[3], [-1], [0, 1], [2 ** 31 - 1]]) {
    assertRefuses(
      () => x.sliceUpdate(row, begin),
      /^sliceUpdate: begin .* and size \[1,2\] do not lie within shape \[3,2\]/,
    );
    const corner = ints(begin);
    assertRefuses(() => x.slice(corner, [1, 2]), /^slice: begin .* do not lie within/);
  }
  const [floats, integers] = [tf.zeros([2]), row.toInt()];
  assertRefuses(() => x.sliceUpdate([1, 2], [0, 0]), /update of shape \[2\] does not fit within shape \[3,2\]/);
  assertRefuses(() => x.sliceUpdate(integers, [0, 0]), /update must have dtype float32, got int32/);
  assertRefuses(() => x.sliceUpdate(row, [0, 0, 0]), /begin must hold at most one index for each axis/);
  assertRefuses(() => x.sliceUpdate(row, [0.5]), /begin must be a list of whole numbers/);
  assertRefuses(() => x.sliceUpdate(row, floats), /begin must have dtype int32/);
  assertRefuses(() => x.slice(floats), /begin must have dtype int32/);
});
