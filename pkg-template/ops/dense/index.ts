export * from './einsum.js';
export * from './matmul.js';
export * from './quantize.js';
export {QuantizedMatrix} from './quantized-matrix.js';
export * from './recurrent.js';
