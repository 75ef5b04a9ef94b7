/** The `tf.*` functions that programs.js uses, on jax-js. Its calls consume their arguments, so each gets a new reference. */
export function jaxOps({numpy, nn}) {
  const reduction = (reduce) => (x, axis, keepdims) => reduce(x, axis, {keepdims});
  const ops = {
    add: numpy.add,
    sub: numpy.subtract,
    mul: numpy.multiply,
    div: numpy.divide,
    maximum: numpy.maximum,
    minimum: numpy.minimum,
    square: numpy.square,
    sqrt: numpy.sqrt,
    tanh: numpy.tanh,
    sigmoid: nn.sigmoid,
    softmax: nn.softmax,
    clipByValue: numpy.clip,
    matMul: numpy.matmul,
    expandDims: numpy.expandDims,
    transpose: numpy.transpose,
    split: numpy.split,
    rsqrt: (x) => numpy.reciprocal(numpy.sqrt(x)),
    slice: (x, begin, size) => x.slice(...begin.map((start, axis) => [start, start + size[axis]])),
    sum: reduction(numpy.sum),
    mean: reduction(numpy.mean),
    min: reduction(numpy.min),
  };
  const borrowing = ([name, op]) => [name, (...args) => op(...args.map((argument) => argument?.ref ?? argument))];
  return Object.fromEntries(Object.entries(ops).map(borrowing));
}
