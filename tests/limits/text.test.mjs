// Long texts, read where the JavaScript heap has room for little more than the text.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import * as tf from 'tilewise';
import {loadTable, loadText, saveNpy, saveText} from 'tilewise/npy';
import {root} from '../../scripts/toolchain.mjs';
import {assertRefuses, test} from '../support/index.mjs';

function inSmallHeap(program) {
  const source = `const tf = require('tilewise'), {loadTable, loadText} = require('tilewise/npy'); ${program}`;
  const options = ['--max-old-space-size=48', '--expose-gc', '--print', source];
  return JSON.parse(execFileSync(process.execPath, options, {cwd: root}));
}

test('loadText needs no memory for each line or cell but the result', () => {
  const sums = inSmallHeap(`JSON.stringify([
    loadText('1\\n'.repeat(3e6)),
    loadText('1 '.repeat(3e6)),
    loadText('a\\t1\\nb\\t1\\t# c\\nd\\n'.repeat(5e4), {columns: [1], fillValue: 13, delimiter: '\\t'}),
  ].map((x) => x.sum().arraySync()))`);
  assert.deepEqual(sums, [3e6, 3e6, 7.5e5]);
});

test('loadTable needs none either, and its labels do not keep the text alive', () => {
  const [sum, heldBytes] = inSmallHeap(`
    tf.scalar(0), gc();
    const before = process.memoryUsage().heapUsed;
    const {x} = loadTable('x,label\\n' + '1,a label of some length\\n'.repeat(6e5));
    // The engine holds on to the last text that a pattern matched.
    /a/.test('a'), gc();
    JSON.stringify([x.sum().arraySync(), process.memoryUsage().heapUsed - before])`);
  assert.equal(sum, 6e5);
  assert.ok(heldBytes < 5e6, `${heldBytes} bytes are held`);
});

test('text past a limit is refused', () => {
  for (const load of [loadText, loadTable]) {
    assertRefuses(() => load('1\n'.repeat(2.6e8)), /past the limit of 500000000/);
    assertRefuses(() => load('1,'.repeat(2 ** 25)), /line 1 is past the limit of 33554432 cells/);
  }
  const padded = `${'1,'.repeat(5e4)}1\n${'1\n'.repeat(5e4)}`;
  assertRefuses(() => loadText(padded, {fillValue: 0}), /limit/);
  assertRefuses(() => loadTable(padded), /past the limit of 268435456 cells/);
  assertRefuses(() => loadTable('a,'.repeat(2 ** 17)), /past the limit of 131072 columns/);
  assert.deepEqual(loadTable(`${'a,'.repeat(2 ** 17 - 1)}z\n`, {columns: ['z']}).z.shape, [0]);
});

test('what is too large to save is refused before any of it is converted', () => {
  const [over, most] = [2 ** 24 + 1, 2 ** 24].map((length) => tf.zeros([length], 'uint8'));
  assertRefuses(() => saveText(over), /past the limit of 16777216 values/);
  assertRefuses(() => saveText(most, {delimiter: '   |   '}), /past the limit of 15625000/);
  const strings = tf.fill([2 ** 20], 'a'.repeat(1000));
  assertRefuses(() => saveNpy(strings), /past the limit of 2 GiB/);
});
