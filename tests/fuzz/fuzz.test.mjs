// A quick slice by default. For the long run: FUZZ_CALLS=1000000 node --test tests/fuzz/fuzz.test.mjs
// FUZZ_SEED changes the seed, FUZZ_ONLY is a pattern for the targets, and FUZZ_HANG_SECONDS says when a call hangs.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {fuzz} from './supervisor.mjs';
import {allTargets} from './targets.mjs';

const {FUZZ_CALLS = 60000, FUZZ_SEED = 1, FUZZ_ONLY = ''} = process.env;
const targets = allTargets().filter(({name}) => new RegExp(FUZZ_ONLY).test(name));

/** Each entry's share of `FUZZ_CALLS`. */
for (const [entry, share] of Object.entries({tilewise: 1, 'tilewise/tfjs': 0.25, 'tilewise/onnx': 0.05})) {
  const chosen = targets.filter((target) => target.entry === entry);
  const options = {skip: !chosen.length && 'FUZZ_ONLY matches none of its targets'};
  test(`hostile arguments to ${entry} give no trap, hang, leak or stale memory`, options, async (context) => {
    const {faults, neverAccepted, ...totals} = await fuzz(chosen, share * FUZZ_CALLS, Number(FUZZ_SEED));
    context.diagnostic(JSON.stringify({targets: chosen.length, ...totals}));
    assert.ok(!faults.length, `${faults.length} faults:\n${faults.join('\n')}`);
    assert.deepEqual(neverAccepted, [], 'no call reached these, so they need an entry in examples.mjs');
  });
}
