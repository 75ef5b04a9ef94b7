// tfjs-node's `dist/image`. The files in this folder are the modules that apps import from within that package.
import {node} from '../index.js';

export {getImageType, ImageType} from '../formats.js';
export const {decodeBmp, decodeGif, decodeImage, decodeJpeg, decodePng, encodeJpeg, encodePng} = node;
