// Runs ONNX models, with the interface of onnxruntime-web and onnxruntime-node.
export {env, type Env} from './env.js';
export type {Feed} from './feeds.js';
export type {ExternalFile, FileSource} from './file/sources.js';
export type {ValueMetadata} from './metadata.js';
export {InferenceSession, type Fetches, type RunOptions, type SessionOptions} from './session.js';
export {Tensor, type TensorDataMap, type TensorType} from './tensor.js';
