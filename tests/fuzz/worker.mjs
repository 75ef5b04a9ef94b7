// Calls every public function with seeded hostile arguments, and posts each fault that it finds.
import {parentPort, workerData} from 'node:worker_threads';
import * as tf from 'tilewise';
import * as npy from 'tilewise/npy';
import {publicApi} from '../../scripts/api.mjs';
import {seeded} from '../support/index.mjs';
import {ingredients, recipes} from './recipes.mjs';

const {calls, seed, only, current} = workerData;

// With 16 MiB, a huge but legal size meets the out-of-memory path at once rather than taking seconds.
const {Memory} = WebAssembly;
WebAssembly.Memory = function (limits) {
  return new Memory({...limits, maximum: 256});
};

/** These print, wait for a frame or start threads. */
const SKIPPED = /^(print|nextFrame|ready|setThreadsCount)$/;
/** These may differ from call to call. */
const VARYING = /rand|truncatedNormal|multinomial|dropout|shuffle|memory|time|now/i;

const scope = ingredients(tf);
const build = (args) => new Function(...Object.keys(scope), `return [${args}]`)(...Object.values(scope));

function tensorsIn(value, depth = 0) {
  if (value instanceof tf.Tensor) return value.isDisposed ? [] : [value];
  const plain = Array.isArray(value) || value?.constructor === Object;
  return plain && depth < 3 ? Object.values(value).flatMap((item) => tensorsIn(item, depth + 1)) : [];
}

const fingerprint = (tensors) => tensors.map((x) => (x.size > 1e5 ? '' : x.dataSync().join())).join(';');

/** Makes the call, and says whether it was accepted. Throws for a fault. */
async function attempt(name, target, args) {
  const before = tf.memory().numTensors;
  const inputs = tf.tidy(() => build(args));
  const given = tensorsIn(inputs);
  const unchanged = fingerprint(given);
  const results = [];
  try {
    for (let round = 0; round < 2; round++) {
      const outputs = tensorsIn(await target(...inputs)).filter((x) => !given.includes(x));
      results.push(fingerprint(outputs));
      // The second call gets the same blocks back, so any byte that it does not write now reads differently.
      const own = outputs.filter((x) => x.dtype !== 'string' && !given.some(({address}) => address === x.address));
      for (const view of own.map((x) => x.view()))
        new Uint8Array(view.buffer, view.byteOffset, view.byteLength).fill(0x5a);
      tf.dispose(outputs);
    }
  } catch (error) {
    const deliberate = error.name === 'Error' && error.message.includes(name.split('.').at(-1));
    if (!deliberate) throw error;
  }
  if (name !== 'dispose' && fingerprint(given) !== unchanged) throw new Error('an input changed');
  tf.dispose(given);
  if (results.length === 2 && results[0] !== results[1] && !VARYING.test(name))
    throw new Error('the result holds stale memory');
  if (tf.memory().numTensors !== before) throw new Error(`${tf.memory().numTensors - before} tensors leaked`);
  return results.length > 0;
}

const {checker, values} = publicApi();
const modules = {tilewise: tf, 'tilewise/npy': npy};
const signaturesOf = (type) => [...type.getCallSignatures(), ...type.getConstructSignatures()];
const functions = values.filter(({entry, name, type}) => {
  return entry in modules && signaturesOf(type).length && !SKIPPED.test(name) && new RegExp(only).test(name);
});

const totals = {functions: functions.length, calls: 0, accepted: 0, neverAccepted: []};
for (const {entry, name, type} of functions) {
  const value = name.split('.').reduce((namespace, key) => namespace[key], modules[entry]);
  const target = type.getCallSignatures().length ? value : (...args) => new value(...args);
  const random = seeded([...name].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 1e6, seed));
  const {plausible, mutated} = recipes(checker, random);
  const types = signaturesOf(type)[0].parameters.map((parameter) => checker.getTypeOfSymbol(parameter));
  const [accepted, reported] = [[], new Set()];
  for (let call = 0; call < calls / functions.length; call++) {
    // Calls that were accepted are the best place to look for the edge of what is checked.
    const roll = random.next();
    const base = accepted.length && roll < 0.75 ? random.pick(accepted) : plausible(types);
    const args = roll < 0.75 && (accepted.length || roll < 0.2) ? mutated(types, base) : base;
    const source = `${name}(${args.join(', ')})`;
    new TextEncoder().encodeInto(`${totals.calls++} ${source}\0`, current);
    try {
      if (!(await attempt(name, target, args))) continue;
      totals.accepted++;
      accepted.push(args);
    } catch (error) {
      const kind = `${error}`.replace(/\d+/g, 'N');
      if (!reported.has(kind))
        parentPort.postMessage({fault: `${source}\n    ${error.stack.split('\n').slice(0, 3).join('\n')}`});
      reported.add(kind);
    }
  }
  if (!accepted.length) totals.neverAccepted.push(name);
}
parentPort.postMessage({totals});
