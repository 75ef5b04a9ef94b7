// Makes one call, and checks all that must hold whether it is accepted or refused.
import * as tf from 'tilewise';
import {cook} from './ingredients.mjs';

/** These may differ from call to call. */
const VARYING = /rand|truncatedNormal|multinomial|dropout|shuffle/i;
const SOILED_BYTES = 1 << 15;
const MOST_HASHED = 1 << 16;

function tensorsIn(value) {
  const seen = new Set([value]);
  for (const item of seen) {
    if (item instanceof tf.QuantizedMatrix) seen.add(item.panels);
    if (Array.isArray(item) || item?.constructor === Object) Object.values(item).forEach((inner) => seen.add(inner));
  }
  return [...seen].filter((item) => item instanceof tf.Tensor && !item.isDisposed);
}

function bytesOf(x) {
  const {buffer, byteOffset, byteLength} = x.view();
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function fingerprint(tensors) {
  let hash = 0;
  for (const x of tensors) {
    // A string's key may change once nothing holds it.
    const bytes = x.dtype === 'string' && x.size < MOST_HASHED ? Buffer.from(x.dataSync().join()) : bytesOf(x);
    const step = 1 + 2 * Math.floor(bytes.length / MOST_HASHED);
    for (let i = 0; i < bytes.length; i += step) hash = (Math.imul(hash, 31) + bytes[i]) | 0;
  }
  return hash;
}

/** tfjs throws what it likes, and trusts a kernel's caller. The main entry gives plain errors that name the op. */
function isRefusal(error, {entry, via, path}) {
  if (entry === 'tilewise/tfjs') return !(error instanceof WebAssembly.RuntimeError);
  if (error.name !== 'Error' && error.name !== 'AbortError') return false;
  // A method may go by the name of the op that it stands for, and a dataset by that of the step that failed.
  if (via !== 'function' || path.startsWith('data.')) return /^[\w.]+: /.test(error.message);
  return error.message.includes(path.split('.').at(-1)) || path.startsWith('util.assert');
}

/**
 * Calls twice, with the free memory soiled differently, so that a byte that is read but never written shows.
 * Resolves to the fingerprints of both results, or to fewer if a call is refused.
 */
async function callTwice(target, call, {args, tensors: inputs}) {
  const results = [];
  for (const soil of [0xff, 0x5a]) {
    tf.fill([SOILED_BYTES], soil, 'uint8').dispose();
    let outputs;
    try {
      outputs = tensorsIn(await call(args)).filter((x) => !inputs.includes(x));
    } catch (error) {
      if (isRefusal(error, target)) break;
      throw error;
    }
    results.push(fingerprint(outputs));
    // The second call gets the same blocks back.
    const shared = new Set(inputs.filter((x) => !x.isDisposed).map((x) => bytesOf(x).byteOffset));
    for (const bytes of outputs.map(bytesOf)) if (!shared.has(bytes.byteOffset)) bytes.fill(0x5a);
    tf.dispose(outputs);
  }
  return results;
}

/** Resolves to nothing if the call is refused. `isFull` says that no input was empty. Throws for a fault. */
export async function attempt(target, call, recipes) {
  const before = tf.memory();
  const cooked = cook(recipes);
  if (!cooked) return undefined;
  const inputs = cooked.tensors;
  const unchanged = fingerprint(inputs);
  let results;
  try {
    results = await callTwice(target, call, cooked);
    if (target.path !== 'dispose' && inputs.some((x) => x.isDisposed)) throw new Error('an input was disposed of');
    if (target.path !== 'dispose' && fingerprint(inputs) !== unchanged) throw new Error('an input changed');
  } finally {
    tf.dispose(inputs);
  }
  const after = tf.memory();
  if (after.numTensors > before.numTensors || after.numBytes > before.numBytes) throw new Error('memory leaked');
  const differ = results.length === 2 && results[0] !== results[1];
  if (differ && !VARYING.test(target.name + recipes)) throw new Error('the result depends on stale memory');
  return results.length ? {isFull: inputs.every((x) => x.size > 0)} : undefined;
}
