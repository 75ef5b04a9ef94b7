// Sums the results up in a few sentences, which claim only what was measured.

const geometricMean = (values) => values.reduce((product, each) => product * each) ** (1 / values.length);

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
    sentences.push(
      `On one thread, tilewise ran single ops ${lead.toFixed(1)} times as fast as ${rival} (geometric mean).`,
    );
  }
  const gain = program['JavaScript loop'].ms / program['tilewise, compiled'].ms;
  if (gain) sentences.push(`The compiled program ran ${gain.toFixed(1)} times as fast as the JavaScript loop.`);
  return sentences.join(' ');
}
