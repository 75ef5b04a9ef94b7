import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {REALS, assertRefuses, assertTensor, reader, seeded, sizeOf, test} from '../../support/index.mjs';

/** The indices of Python's `begin:end:step`, where null leaves a bound open. */
function pythonRange(begin, end, step, length) {
  const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
  const clamp = (at, open) => (at === null ? open : Math.min(high, Math.max(low, at < 0 ? at + length : at)));
  const [indices, stop] = [[], clamp(end, step > 0 ? high : low)];
  for (let at = clamp(begin, step > 0 ? low : high); step > 0 ? at < stop : at > stop; at += step) indices.push(at);
  return indices;
}

test("stridedSlice follows Python's indexing under every mask", () => {
  const {int, pick, tensor} = seeded(1);
  for (let round = 0; round < 1500; round++) {
    const x = tensor(
      Array.from({length: int(0, 4)}, () => pick([0, 1, 2, 3, 4, 5, 9])),
      pick(REALS),
    );
    const [begin, end, strides, masks] = [[], [], [], [0, 0, 0, 0, 0]];
    /** For each axis of the result, the axis of `x` that it walks and the indices that it visits. */
    const walks = [];
    const origin = x.shape.map(() => 0);
    const whole = (axis) => walks.push([axis, pythonRange(null, null, 1, x.shape[axis])]);
    let axis = 0;
    while (masks[2] ? axis < x.rank : int(0, 5)) {
      const [bit, kind] = [1 << begin.length, int(0, 5)];
      const entry = [int(-7, 7), int(-7, 7), pick([1, 1, 2, 3, -1, -2, 2 ** 31 - 1, -(2 ** 31)])];
      if (kind === 0 && !masks[2]) {
        masks[2] = bit;
        for (let skipped = int(0, x.rank - axis); skipped > 0; skipped--) whole(axis++);
      } else if (kind === 1 && walks.length < 8) {
        masks[3] |= bit;
        walks.push([-1, [0]]);
      } else if (axis === x.rank) {
        break;
      } else if (kind === 2 && x.shape[axis]) {
        masks[4] |= bit;
        origin[axis] = int(0, x.shape[axis] - 1);
        entry[0] = origin[axis] - pick([0, x.shape[axis++]]);
      } else {
        const bounds = [0, 1].map((side) => (int(0, 1) ? entry[side] : ((masks[side] |= bit), null)));
        walks.push([axis, pythonRange(...bounds, entry[2], x.shape[axis++])]);
      }
      [begin, end, strides].forEach((list, i) => list.push(entry[i]));
    }
    while (axis < x.rank) whole(axis++);
    const read = reader(x);
    const want = (index) => {
      const at = [...origin];
      walks.forEach(([axis, indices], i) => axis >= 0 && (at[axis] = indices[index[i]]));
      return read(at);
    };
    const shape = walks.map(([, indices]) => indices.length);
    assertTensor(x.stridedSlice(begin, end, strides, ...masks), shape, want, {dtype: x.dtype, label: `round ${round}`});
  }
});

test('spaceToBatchND moves each element where it should, and batchToSpaceND moves it back', () => {
  const {int, pick, tensor} = seeded(2);
  for (let round = 0; round < 200; round++) {
    const blocks = Array.from({length: int(0, 3)}, () => int(1, 3));
    const [batch, space, rest] = [int(0, 3), blocks.map(() => int(1, 6)), pick([[], [1], [3], [2, 4]])];
    const paddings = blocks.map((block, i) => {
      const before = int(0, 2);
      return [before, (block - ((space[i] + before) % block)) % block];
    });
    const x = tensor([batch, ...space, ...rest], pick(REALS));
    const read = reader(tf.pad(x, [[0, 0], ...paddings, ...rest.map(() => [0, 0])]));
    const want = ([entry, ...index]) => {
      const inBlock = (i) => Math.floor(entry / batch / sizeOf(blocks.slice(i + 1))) % blocks[i];
      return read([entry % batch, ...index.map((at, i) => (i < blocks.length ? at * blocks[i] + inBlock(i) : at))]);
    };
    const counts = space.map((length, i) => (length + paddings[i][0] + paddings[i][1]) / blocks[i]);
    const batched = x.spaceToBatchND(blocks, paddings);
    assertTensor(batched, [batch * sizeOf(blocks), ...counts, ...rest], want);
    assertTensor(batched.batchToSpaceND(blocks, paddings), x.shape, x.dataSync());
  }
});

test('depthToSpace agrees with a plain loop in both formats', () => {
  const {int, pick, tensor} = seeded(3);
  for (let round = 0; round < 100; round++) {
    const [n, h, w, c, b] = [int(0, 2), int(1, 4), int(1, 9), int(1, 5), int(2, 4)];
    const x = tensor([n, h, w, c * b * b], pick(REALS.filter((dtype) => dtype !== 'int32')));
    const read = reader(x);
    const want = ([i, y, z, k]) => read([i, Math.floor(y / b), Math.floor(z / b), ((y % b) * b + (z % b)) * c + k]);
    assertTensor(x.depthToSpace(b), [n, h * b, w * b, c], want);
    const planar = x.transpose([0, 3, 1, 2]).depthToSpace(b, 'NCHW');
    assertTensor(planar.transpose([0, 2, 3, 1]), [n, h * b, w * b, c], want);
  }
});

test('ensureShape returns its input, or says how the shape differs', () => {
  const x = tf.zeros([2, 3]);
  assert.equal(tf.ensureShape(x, [null, 3]), x);
  assertTensor(tf.ensureShape([1, 2], [2]), [2], [1, 2]);
  assertRefuses(() => tf.ensureShape(x, [2, 4]), /ensureShape: x has shape \[2,3\].*\[2,4\]/);
  assertRefuses(() => tf.ensureShape(x, [2, 3, null]), /does not match/);
});

test('bad slices and blocks are refused', () => {
  const [x, most] = [tf.zeros([2, 4, 4, 4]), 2 ** 31 - 1];
  assertRefuses(() => x.stridedSlice([0], [1], [0]), /strides must not hold 0/);
  assertRefuses(() => x.stridedSlice([0], [1, 1]), /one length/);
  assertRefuses(() => x.stridedSlice([2], [3], [1], 0, 0, 0, 0, 1), /begin 2 is out of range/);
  assertRefuses(() => x.stridedSlice([0, 0], [1, 1], [1, 1], 0, 0, 3), /ellipsisMask/);
  assertRefuses(() => x.stridedSlice(Array(5).fill(0), Array(5).fill(1)), /more axes/);
  assertRefuses(() => x.stridedSlice(Array(32).fill(0), Array(32).fill(1), undefined, 0, 0, 0, -1), /16 axes/);
  assertRefuses(() => x.spaceToBatchND([3], [[0, 0]]), /does not divide/);
  assertRefuses(() => x.spaceToBatchND([0], [[0, 0]]), /blockShape/);
  assertRefuses(() => x.spaceToBatchND([2], [[most, most]]), /limit/);
  assertRefuses(() => x.batchToSpaceND([2], [[most, most]]), /crops/);
  assertRefuses(() => x.depthToSpace(65536), /does not divide/);
  assertRefuses(() => x.depthToSpace(2, 'NWHC'), /dataFormat/);
});
