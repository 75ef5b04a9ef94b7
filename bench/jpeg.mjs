// Times `node.decodeJpeg`, with the making of its tensor, against jpeg-js: `node bench/jpeg.mjs photo.jpg`.
import {readFileSync} from 'node:fs';
import jpeg from 'jpeg-js';
import tf from '../pkg/node/tfjs-node.js';

const RUNS = 11;
const file = readFileSync(process.argv[2]);

const decoders = {
  tilewise: () => tf.node.decodeJpeg(file).dispose(),
  'jpeg-js': () => jpeg.decode(file, {useTArray: true, formatAsRGBA: false}),
};
for (const [name, decode] of Object.entries(decoders)) {
  const times = Array.from({length: RUNS}, () => {
    const start = performance.now();
    decode();
    return performance.now() - start;
  });
  const median = times.toSorted((a, b) => a - b)[RUNS >> 1];
  console.log(`${name}: first ${times[0].toFixed(0)} ms, median ${median.toFixed(0)} ms`);
}
