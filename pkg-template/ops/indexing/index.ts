export * from './gather.js';
export * from './groups.js';
export * from './masks.js';
export * from './ragged.js';
export * from './scatter.js';
export * from './search.js';
export * from './sort.js';
export * from './unique.js';
