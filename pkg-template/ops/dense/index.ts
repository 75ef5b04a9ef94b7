export * from './einsum.js';
export * from './matmul.js';
export * from './recurrent.js';
