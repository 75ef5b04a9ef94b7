// Sums the results up in a few sentences, which claim only what was measured.
import {geometricMean} from '../../bench/timer.js';

/** Words for being `ratio` times as fast. A loss is said the other way up, where it cannot round to nothing. */
function compared(ratio) {
  const factor = Math.max(ratio, 1 / ratio).toFixed(1);
  if (factor === '1.0') return 'ran about as fast as';
  return ratio > 1 ? `ran ${factor} times as fast as` : `took ${factor} times as long as`;
}

/** `ops` has an object for each job, which gives each contestant's `{ms}` or `{error}` by its name. */
export function headline(ops, program) {
  const failures = new Map();
  for (const [name, {error}] of [...ops, program].flatMap(Object.entries)) {
    if (error && !failures.has(name)) failures.set(name, `${name} failed: ${error}.`);
  }
  const sentences = [...failures.values()];
  const peers = ['tfjs wasm', 'tfjs cpu'].filter((name) => !failures.has(name));
  if (peers.length && !failures.has('tilewise')) {
    const lead = geometricMean(ops.map((job) => Math.min(...peers.map((name) => job[name].ms)) / job.tilewise.ms));
    const rival = peers.length > 1 ? 'the faster tfjs backend' : peers[0];
    sentences.push(`On one thread, tilewise's single ops ${compared(lead)} those of ${rival} (geometric mean).`);
  }
  const gain = program['JavaScript loop'].ms / program['tilewise, compiled'].ms;
  if (gain) sentences.push(`The compiled program ${compared(gain)} the JavaScript loop.`);
  return sentences.join(' ');
}
