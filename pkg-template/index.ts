import './methods.js';

export type {Axes} from './core/axes.js';
export type {DataType, DataTypeMap, NumericDataType, TypedArray} from './core/dtype.js';
export {QuantizedMatrix} from './core/quantized-matrix.js';
export {Rank, type ShapeMap} from './core/rank.js';
export {Tensor} from './core/tensor.js';
export type {RecursiveArray, Scalar, ScalarLike, TensorInput, TensorLike} from './core/tensor.js';
export type {Tensor1D, Tensor2D, Tensor3D, Tensor4D, Tensor5D, Tensor6D} from './core/tensor.js';
export type {ExplicitPadding, Padding, RoundingMode} from './core/window.js';
export type {PixelData} from './ops/image/pixels.js';

export * from './ops/create/index.js';
export * from './ops/dense/index.js';
export * from './ops/elementwise/index.js';
export * from './ops/indexing/index.js';
export * from './ops/layout/index.js';
export * from './ops/random/index.js';
export * from './ops/reduce/index.js';
export * from './ops/signal/index.js';
export * from './ops/windows/index.js';
export * from './utilities/environment.js';
export * from './utilities/lifetimes.js';
export * from './utilities/print.js';
export {getThreadsCount, ready, setThreadsCount} from './core/threads.js';

export * as fused from './namespaces/fused.js';
export * as browser from './ops/image/pixels.js';
export * as image from './namespaces/image.js';
export * as losses from './ops/reduce/losses.js';
export * as signal from './namespaces/signal.js';
export * as spectral from './ops/signal/spectral.js';
export * as math from './ops/indexing/confusion.js';
export * as sparse from './ops/indexing/sparse.js';
export * as string from './ops/indexing/string.js';
export * as util from './utilities/util.js';
export * as data from './namespaces/data.js';
export * as linalg from './ops/dense/linalg.js';
export * as queue from './namespaces/queue.js';
