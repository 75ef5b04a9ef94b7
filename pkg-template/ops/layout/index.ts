export * from './batch.js';
export * from './ensure-shape.js';
export * from './fixed-rank.js';
export * from './join.js';
export * from './pad.js';
export * from './rearrange.js';
export * from './shape.js';
export * from './shifts.js';
