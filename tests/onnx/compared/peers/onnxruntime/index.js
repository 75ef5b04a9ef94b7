// The manual's alias. Within the checkout, `tilewise/onnx` is this file.
// eslint-disable-next-line @typescript-eslint/no-require-imports
module.exports = require('../../../../../pkg/node/onnx.cjs');
