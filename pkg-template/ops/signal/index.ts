export * from './spectral.js';
export * from './tapers.js';
