// Finds and loads the specs that ship inside @tensorflow/tfjs-core.
import {readdirSync} from 'node:fs';
import {createRequire} from 'node:module';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import esbuild from 'esbuild';

const require = createRequire(import.meta.url);
const dist = path.dirname(require.resolve('@tensorflow/tfjs-core'));
const harness = fileURLToPath(new URL('harness.js', import.meta.url));

// These test tfjs's own helpers or need a canvas, and reach no kernel.
const NO_KERNEL = /_util_test|operation_test|ops_test|\brand_test|from_pixels|to_pixels|draw_test/;

export const specFiles = [
  ...readdirSync(path.join(dist, 'ops'), {recursive: true}).map((file) => `ops/${file.replaceAll(path.sep, '/')}`),
  ...readdirSync(path.join(dist, 'optimizers')).map((file) => `optimizers/${file}`),
  ...['tensor', 'buffer', 'gradients', 'variable'].map((name) => `${name}_test.js`),
]
  .filter((file) => file.endsWith('_test.js') && !NO_KERNEL.test(file))
  .sort();

/** Gives the specs our harness and the library under test in place of tfjs's own. */
const swap = {
  name: 'swap',
  setup(build) {
    build.onResolve({filter: /^\./}, ({path: request, resolveDir, importer}) => {
      const target = path.relative(dist, path.resolve(resolveDir, request)).replaceAll(path.sep, '/');
      if (importer.endsWith('_test.js') || importer.endsWith('image_test_util.js')) {
        if (/^(jasmine_util|test_util|engine)$/.test(target)) return {path: harness};
        if (target === 'util' && path.basename(importer) === 'tensor_test.js') return {path: harness};
        if (
          /^(|index|tensor|ops\/(ops|scalar|tensor\dd|gather_nd|ensure_shape|bitwise_and)|optimizers\/(sgd_)?optimizer)$/.test(
            target,
          )
        ) {
          return {path: 'subject', namespace: 'subject'};
        }
      }
      return {path: path.join(dist, `${target.replace(/\.js$/, '')}.js`), sideEffects: true};
    });
    build.onLoad({filter: /./, namespace: 'subject'}, () => ({
      contents: `module.exports = {
        getBackend: () => conformance.backendName,
        SGDOptimizer: function (rate) { return conformance.tf.train.sgd(rate); },
        ...conformance.tf,
      }`,
    }));
  },
};

/** Runs some of tfjs-core's extensionless modules, calling `enter` with the name of each first. */
export async function load(files, enter = () => {}) {
  const contents = files.map((file) => `enter('${file}'); require('./${file}');`).join('\n');
  const {outputFiles} = await esbuild.build({
    stdin: {contents, resolveDir: dist},
    bundle: true,
    write: false,
    platform: 'node',
    packages: 'external',
    plugins: [swap],
    logLevel: 'error',
  });
  new Function('require', 'enter', outputFiles[0].text)(require, enter);
}
