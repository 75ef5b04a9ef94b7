export * from './conv.js';
export * from './depthwise.js';
export * from './pooling.js';
export {localResponseNormalization} from './response-norm.js';
