// Times `node.decodeJpeg`, with the making of its tensor, against jpeg-js: `node bench/jpeg.mjs photo.jpg`.
import {readFileSync} from 'node:fs';
import jpeg from 'jpeg-js';
import tf from '../pkg/node/tfjs-node.js';
import {time, timeCalls} from './timer.js';

const file = readFileSync(process.argv[2]);

const decoders = {
  tilewise: () => tf.node.decodeJpeg(file).dispose(),
  'jpeg-js': () => jpeg.decode(file, {useTArray: true, formatAsRGBA: false}),
};
for (const [name, decode] of Object.entries(decoders)) {
  const first = await timeCalls(decode);
  console.log(`${name}: first ${first.ms.toFixed(0)} ms, then ${(await time(decode)).toFixed(0)} ms`);
}
