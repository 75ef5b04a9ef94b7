// Stands in for @tensorflow/tfjs-node: all of tfjs on our backend, with models on disk and image files.
import {engine, io as tfjsIo, setBackend, version as tfjsVersion} from '@tensorflow/tfjs';
import {Refusal} from '../core/errors.js';
import '../tfjs/index.js';
import {decodeImage, decodeJpeg, decodePng} from './decode.js';
import {nodeHTTPRequest} from './deep/io/node_http.js';
import {encodeJpeg, encodePng} from './encode.js';
import {followTensorFlow} from './kernels.js';
import {fileRouter, fileSystem} from './model-files.js';

export * from '@tensorflow/tfjs';
export {accelerate} from '../tfjs/index.js';

/** A function of tfjs-node that needs TensorFlow itself, or a codec that we lack. */
function missing(name: string, reason: string): (...args: unknown[]) => never {
  return () => {
    throw new Refusal(`tilewise/tfjs-node ${reason}`, `node.${name}`);
  };
}

const NO_SAVED_MODELS = 'does not read SavedModels; convert it with tensorflowjs_converter, and call loadGraphModel';
const NO_TENSORBOARD = "does not write TensorBoard's logs; take the figures from the callbacks of fit";

/** Image files, with tfjs-node's signatures. Its other functions throw an error that says what is missing. */
export const node = {
  decodeImage,
  decodeJpeg,
  decodePng,
  encodeJpeg,
  encodePng,
  decodeBmp: missing('decodeBmp', 'decodes only JPEG and PNG, not BMP'),
  decodeGif: missing('decodeGif', 'decodes only JPEG and PNG, not GIF'),
  loadSavedModel: missing('loadSavedModel', NO_SAVED_MODELS),
  getMetaGraphsFromSavedModel: missing('getMetaGraphsFromSavedModel', NO_SAVED_MODELS),
  getNumOfSavedModels: missing('getNumOfSavedModels', NO_SAVED_MODELS),
  summaryFileWriter: missing('summaryFileWriter', NO_TENSORBOARD),
  tensorBoard: missing('tensorBoard', NO_TENSORBOARD),
};

const nodeIo = {fileSystem, nodeHTTPRequest};

/** tfjs's `io`, with tfjs-node's handlers. */
export const io: typeof tfjsIo & typeof nodeIo = {...tfjsIo, ...nodeIo};

/** The versions of tfjs's packages. tfjs-node is released in step with them. */
export const version = {...tfjsVersion, 'tfjs-node': tfjsVersion.tfjs};

// tfjs refuses a URL that two routers answer, as they would after a second copy of this module.
if (tfjsIo.getLoadHandlers('file://model.json').length === 0) {
  // tfjs declares that a router always answers, but takes null for a URL that is not the router's.
  tfjsIo.registerLoadRouter(fileRouter as (url: string | string[]) => tfjsIo.IOHandler);
  tfjsIo.registerSaveRouter(fileRouter as (url: string | string[]) => tfjsIo.IOHandler);
}

followTensorFlow();

// Programs written for tfjs-node ask for its backend by name.
const tfjs = engine();
const setNamedBackend = tfjs.setBackend.bind(tfjs);
tfjs.setBackend = (name) =>
  setNamedBackend(name === 'tensorflow' && !tfjs.findBackendFactory(name) ? 'tilewise' : name);

// The switch is made at once. The promise waits only for the workers, without which ops run on this thread.
void setBackend('tilewise');
