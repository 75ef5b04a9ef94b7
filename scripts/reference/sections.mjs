// Which section of the reference shows a value, and in what order.

const family = (name, ...first) => [...first.map((file) => `ops/${name}/${file}.ts`), `ops/${name}/`];

/** The main entry's sections, each with the files and folders that it shows, in order. Every other entry is one section. */
const SECTIONS = {
  Tensors: ['core/tensor.ts', 'core/variable.ts', 'core/rank.ts', 'utilities/print.ts'],
  'Creating tensors': family('create', 'values', 'grids'),
  'Elementwise operations': family('elementwise', 'arithmetic', 'math', 'comparison', 'select', 'cast', 'activations'),
  'Shape and layout': family('layout', 'shape', 'join', 'pad', 'shifts', 'rearrange', 'batch'),
  'Reductions and losses': family(
    'reduce',
    'reductions',
    'statistics',
    'quantiles',
    'skip-nan',
    'histogram',
    'softmax',
    'normalization',
  ),
  'Indexing and sorting': family('indexing', 'gather', 'scatter', 'masks', 'sort', 'unique', 'search', 'groups'),
  'Matrix products': [...family('dense', 'matmul', 'einsum', 'diagonal', 'linalg'), 'core/quantized-matrix.ts'],
  'Convolution and pooling': family('windows', 'conv', 'depthwise', 'pooling'),
  Images: family('image', 'pixels', 'geometry'),
  Signals: family('signal', 'spectral'),
  'Random numbers': family('random'),
  'Gradients and optimizers': ['gradients/grad.ts', 'gradients/', 'optimizers/train.ts', 'optimizers/'],
  Compiling: ['compile/'],
  'Memory and threads': ['utilities/lifetimes.ts', 'core/threads.ts'],
  Datasets: ['data/sources.ts', 'data/dataset.ts'],
  Queues: ['queue/', 'data/queue-error.ts'],
  Utilities: ['utilities/'],
};
const SOURCES = Object.entries(SECTIONS).flatMap(([section, prefixes]) =>
  prefixes.map((prefix) => ({section, prefix})),
);

/** The section that shows a value, and a `rank` that orders the page. A file that is not listed goes under its folder's name. */
export function placeOf({entry, symbol}) {
  if (entry !== 'tilewise') return {section: entry, rank: SOURCES.length + 1};
  const file = symbol.valueDeclaration.getSourceFile().fileName.split('/pkg-template/').at(-1);
  const rank = SOURCES.findIndex(({prefix}) => file.startsWith(prefix));
  if (rank >= 0) return {section: SOURCES[rank].section, rank};
  const [folder] = file.replace(/^ops\//, '').split(/[/.]/);
  return {section: folder[0].toUpperCase() + folder.slice(1), rank: SOURCES.length};
}
