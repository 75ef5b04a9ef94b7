// Seeded random programs of mixed dtypes and ranks, compiled against uncompiled.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {test} from '../support/index.mjs';
import {checkChangingProgram} from './changes.mjs';
import {checkNetwork} from './networks.mjs';
import {checkProgram, withoutNewModules} from './programs.mjs';

function checkPrograms(firstSeed, count, mostElements, pattern) {
  const seeds = Array.from({length: count}, (_, i) => firstSeed + i);
  const matching = seeds.filter((seed) => pattern.test(checkProgram(seed, mostElements)));
  assert.ok(matching.length > count / 2, `only ${matching.length} of ${count} match ${pattern}`);
}

test('small programs', () => checkPrograms(0, 250, 3000, /fused loop/));

test('programs of many tiles', () => checkPrograms(1000, 30, 100000, /fused loop/));

test('products and convolutions with the steps around them', () => {
  const plans = Array.from({length: 200}, (_, seed) => checkNetwork(tf, tf.compile, seed));
  assert.ok(plans.filter((plan) => / \+ /.test(plan)).length > 50);
});

test('programs on a host that compiles no more wasm', () =>
  withoutNewModules(() => checkPrograms(2000, 120, 10000, /fused loop.*refused to compile/s)));

test('programs whose surroundings change between calls, with reads and errors in the middle', () => {
  const {cacheBytes} = tf.memory();
  const explanations = Array.from({length: 120}, (_, seed) => checkChangingProgram(seed));
  const planned = explanations.filter((text) => text.includes('fused loop') && !text.includes('not in use'));
  assert.ok(planned.length > 40, `only ${planned.length} ended on plans`);
  assert.equal(tf.memory().cacheBytes, cacheBytes);
});
