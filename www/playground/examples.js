export const EXAMPLES = {
  broadcastTo: `// New axes and those of size 1 stretch.
const column = tf.tensor([[1], [2], [3]]);
const result = tf.broadcastTo(column, [2, 3, 4]);
show({column, result});`,

  tile: `// The whole tensor repeats along each axis.
const x = tf.tensor([[1, 2], [3, 4]]);
const result = tf.tile(x, [2, 3]);
show({x, result});`,

  pad: `const x = tf.tensor([[1, 2, 3], [4, 5, 6]]);
const margins = [[1, 1], [2, 1]];
show({
  x,
  zeros: tf.pad(x, margins),
  mirrored: tf.mirrorPad(x, margins, 'reflect'),
});`,

  bandPart: `// One diagonal below the main one, none above.
const x = tf.range(1, 26).reshape([5, 5]);
const band = tf.linalg.bandPart(x, 1, 0);
show({x, band});`,

  indexing: `// NumPy's x[1], x[::-1, 1:3] and x[x > 9].
const x = tf.range(1, 13).reshape([3, 4]);
show({x, row: x.at(1), block: x.at('::-1', '1:3')});
show({large: x.at(x.greater(9))});

// As x[:, [0, -1]] = 0, but in a new tensor.
show({cleared: x.with([':', [0, -1]], 0)});`,

  gradients: `// A gradient is a function, so it has one too.
const cube = (x) => x.pow(3);
const slope = tf.grad(cube);
const bend = tf.grad(slope);

const x = tf.range(-2, 3);
show({x, cube: cube(x), slope: slope(x), bend: bend(x)});`,

  paddedBatch: `// Each batch is as wide as its longest row.
const rows = [[1, 2], [3, 4, 5, 6], [7], [8, 9], [10]];
const tensors = rows.map((row) => tf.tensor(row));
show({rows: tensors});

const batches = tf.data.array(tensors).paddedBatch(3);
for await (const batch of batches) show({batch});`,

  arithmetic: `// Both operands stretch, and neither is copied.
const tens = tf.tensor([[10], [20], [30]]);
const ones = tf.range(1, 5);
show({tens, ones, sum: tens.add(ones)});`,

  dtypes: `// Bytes wrap, and int64 loses no digit.
const bytes = tf.tensor([100, 200, 250], [3], 'uint8');
const big = tf.tensor([2n ** 53n]);
show({bytes, wrapped: bytes.add(10), big: big.add(1)});
show({isLarge: bytes.greater(150), third: bytes.div(3)});
show({spectrum: tf.rfft(tf.tensor([1, 2, 3, 4]))});`,

  compile: `// The ops wait for the function's end, then
// run as one loop, with no tensors in between.
const step = tf.compile((u, rate) =>
  u.add(u.square().mul(rate)).clipByValue(0, 1));

const u = tf.tensor([0.25, 0.5, 0.75, 1]);
show({u, next: step(u, tf.scalar(0.5))});
console.log(step.explain());`,
};
