/* global tf, tilewise -- from the classic scripts of tfjs and of both entries, which come first */
globalThis.outcome = import('./use.js').then(({use}) =>
  use({own: tilewise, npy: tilewise.npy, tfjs: tf, backend: tf.tilewise}),
);
