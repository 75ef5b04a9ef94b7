import assert from 'node:assert/strict';
import {test} from 'node:test';
import {fileURLToPath} from 'node:url';
import esbuild from 'esbuild';

/** The bundle of a page that imports `names`. */
async function bundled(names) {
  const contents = `import {${names}} from 'tilewise'; globalThis.used = [${names}];`;
  const resolveDir = fileURLToPath(new URL('.', import.meta.url));
  const {outputFiles} = await esbuild.build({stdin: {contents, resolveDir}, bundle: true, write: false, format: 'esm'});
  return outputFiles[0].text;
}

/** Every rule hands its gradients to `call.pass`, and the tape is what has that method. */
const OF_GRADIENTS = /\.pass\(|\bstepwise\b|GradientTape|\bOptimizer\b/;

test('a page that takes no gradient downloads no rule, tape or optimizer', async () => {
  assert.match(await bundled('grad'), OF_GRADIENTS);
  const text = await bundled('add, conv2d, matMul, zerosLike, compile, variable, stopGradient');
  assert.equal(text.match(OF_GRADIENTS)?.[0], undefined);
});
