// Loaded before a test file, makes the package take the SIMD path that this Node would not: relaxed SIMD is switched on
// where it is off by default, and hidden from the loader's probe where it is on.
import assert from 'node:assert/strict';
import {setFlagsFromString} from 'node:v8';

const RELAXED_BY_DEFAULT = Number(process.versions.node.split('.')[0]) >= 21;
const {validate} = WebAssembly;
const isRelaxedProbe = (bytes) => bytes.at(-2) === 0x02;

if (!RELAXED_BY_DEFAULT) setFlagsFromString('--experimental-wasm-relaxed-simd');
let probed = false;
WebAssembly.validate = (bytes) => {
  if (!isRelaxedProbe(bytes)) return validate(bytes);
  probed = true;
  assert.ok(validate(bytes), 'the engine has relaxed SIMD');
  return !RELAXED_BY_DEFAULT;
};
(await import('tilewise')).memory();
assert.ok(probed, 'the loader asked for relaxed SIMD');
