export type {DataTypes, PaddedShapes, PaddingOptions, PaddingValues} from '../data/collate.js';
export {Dataset} from '../data/dataset.js';
export type {
  Batched,
  BatchedInput,
  BatchOptions,
  PaddedBatchOptions,
  RequeueableBatch,
  SlidingWindowOptions,
} from '../data/dataset.js';
export {array, generator, tensorSlices, zip} from '../data/sources.js';
export type {DatasetStructure, Zipped} from '../data/sources.js';
