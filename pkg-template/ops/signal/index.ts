export * from './convolve.js';
export * from './differences.js';
export * from './frequencies.js';
export * from './interpolation.js';
export * from './planar.js';
export * from './spectral.js';
export * from './tapers.js';
