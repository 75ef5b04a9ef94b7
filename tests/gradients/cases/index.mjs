import dense from './dense.mjs';
import elementwise from './elementwise.mjs';
import image from './image.mjs';
import indexing from './indexing.mjs';
import layout from './layout.mjs';
import linalg from './linalg.mjs';
import reduce from './reduce.mjs';
import signal from './signal.mjs';
import windows from './windows.mjs';

export const CASES = [
  ...elementwise,
  ...layout,
  ...reduce,
  ...indexing,
  ...dense,
  ...windows,
  ...image,
  ...signal,
  ...linalg,
];
