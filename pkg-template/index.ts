import './methods.js';

export type {Axes} from './core/axes.js';
export type {DataType, DataTypeMap, NumericDataType, TypedArray} from './core/dtype.js';
export {Rank, type ShapeMap} from './core/rank.js';
export {Tensor} from './core/tensor.js';
export type {RecursiveArray, Scalar, ScalarLike, TensorInput, TensorLike} from './core/tensor.js';
export type {Tensor1D, Tensor2D, Tensor3D, Tensor4D, Tensor5D, Tensor6D} from './core/tensor.js';
export type {ExplicitPadding, Padding, RoundingMode} from './core/window.js';

export {Reduction} from './internal/reduction.js';

export type {PixelData} from './namespaces/browser.js';

export * from './ops/buffer.js';
export * from './ops/chainable.js';
export * from './ops/create.js';
export * from './ops/einsum.js';
export * from './ops/ensure-shape.js';
export * from './ops/environment.js';
export * from './ops/fixed-rank.js';
export * from './ops/grids.js';
export * from './ops/lifetimes.js';
export * from './ops/lists.js';
export * from './ops/print.js';
export * from './ops/random.js';
export * from './ops/ragged.js';
export * from './ops/scatter.js';
export * from './ops/search.js';
export * from './ops/recurrent.js';
export * from './ops/sampling.js';
export * from './ops/select.js';
export * from './ops/tapers.js';
export {getThreadsCount, ready, setThreadsCount} from './runtime/threads.js';

export * as fused from './namespaces/fused.js';
export * as browser from './namespaces/browser.js';
export * as image from './namespaces/image.js';
export * as losses from './namespaces/losses.js';
export * as signal from './namespaces/signal.js';
export * as spectral from './ops/spectral.js';
export * as math from './namespaces/math.js';
export * as sparse from './namespaces/sparse.js';
export * as string from './namespaces/string.js';
export * as util from './namespaces/util.js';
export * as data from './namespaces/data.js';
export * as linalg from './namespaces/linalg.js';
export * as queue from './namespaces/queue.js';
