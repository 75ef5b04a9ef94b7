// Ops that add a bias and apply an activation before they store their result.
export type {Activation} from '../ops/dense/epilogue.js';
export {matMul} from '../ops/dense/fused.js';
export {conv2d, depthwiseConv2d} from '../ops/windows/fused.js';
