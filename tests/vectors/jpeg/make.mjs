// Writes the files beside it with libjpeg-turbo's `cjpeg`, which must be on the PATH. Each is named by its arguments.
import {execFileSync} from 'node:child_process';
import {writeFileSync} from 'node:fs';
import {HEIGHT, waveValues, WIDTH} from '../../tfjs-node/waves.mjs';

const input = Buffer.concat([Buffer.from(`P6 ${WIDTH} ${HEIGHT} 255\n`), Uint8Array.from(waveValues(3))]);
const samplings = ['1x2', '3x1', '3x2', '4x1', '1x4', '2x2,2x1,1x2', '1x1,2x2,1x1'].map((each) => `sample ${each}`);
for (const name of [...samplings, 'sample 3x1 -progressive', 'restart 1', 'arithmetic', 'rgb']) {
  const file = execFileSync('cjpeg', ['-quality', '90', ...`-${name}`.split(' ')], {input});
  writeFileSync(new URL(`${name.replace(/\W+/g, '-')}.jpg`, import.meta.url), file);
}
