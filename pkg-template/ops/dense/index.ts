export * from './attention.js';
export * from './diagonal.js';
export * from './einsum.js';
export * from './matmul.js';
export * from './quantize.js';
export * from './recurrent.js';
export * from './rotary.js';
