// The wrapper's layers (docs/contributing/architecture.md). scripts/layers.mjs checks those of the Rust crate.

/** From the bottom up: the folders and files of pkg-template. Each may import only those in the rows before its own. */
const LAYERS = [
  ['generated'],
  ['runtime'],
  ['core'],
  ['files', 'utilities'],
  ['ops'],
  ['methods'],
  ['gradients'],
  ['compile', 'data', 'linalg', 'optimizers'],
  ['npy', 'onnx', 'queue'],
  ['namespaces', 'safetensors'],
  ['index'],
  ['tfjs'],
  ['tfjs-node'],
];

const within = (...parts) => `^pkg-template/(${parts.join('|')})[/.]`;

const layerRules = LAYERS.flatMap((layer, level) =>
  layer.map((part) => ({
    name: `${part}-imports-only-lower-layers`,
    severity: 'error',
    from: {path: within(part)},
    to: {path: '^pkg-template/', pathNot: within(part, ...LAYERS.slice(0, level).flat())},
  })),
);

export default {
  forbidden: [
    ...layerRules,
    {name: 'no-cycles', severity: 'error', from: {}, to: {circular: true}},
    {name: 'not-in-any-layer', severity: 'error', from: {pathNot: within(...LAYERS.flat())}, to: {}},
  ],
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    doNotFollow: ['node_modules', 'pkg-template/generated'],
  },
};
