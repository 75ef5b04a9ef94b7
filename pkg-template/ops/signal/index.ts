export * from './convolve.js';
export * from './frequencies.js';
export * from './planar.js';
export * from './spectral.js';
export * from './tapers.js';
