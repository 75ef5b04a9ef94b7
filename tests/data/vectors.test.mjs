// Results recorded from TensorFlow 2.22, and files that NumPy 2.4 wrote.
import assert from 'node:assert/strict';
import path from 'node:path';
import * as tf from 'tilewise';
import {loadNpy, loadNpz, loadText, saveNpy, saveNpz, saveText} from 'tilewise/npy';
import {isRefusal} from '../support/refusal.mjs';
import {check, decode} from '../support/vectors.mjs';
import {drained, test, vectorFile} from './support.mjs';

const casesIn = (file) => JSON.parse(vectorFile(file, 'utf8'));

test('datasets give the recorded elements', async (own) => {
  for (const {elements, slices, steps, want, throws} of casesIn('datasets.json')) {
    const run = async () => {
      const source = elements ? tf.data.array(own(decode(elements))) : tf.data.tensorSlices(own(decode(slices)));
      const dataset = steps.reduce((before, [step, ...args]) => before[step](...args), source);
      const got = own(await dataset.toArray());
      if (dataset.size !== null) assert.equal(dataset.size, got.length);
      return got;
    };
    if (throws) await assert.rejects(run, isRefusal);
    else check(await run(), want);
  }
});

/** The elements that a call gave, as text. */
function elementsOf(components, call) {
  const columns = drained(components);
  if (call === 'dequeue') return [columns.join('|')];
  return columns[0].map((_, row) => columns.map((column) => column[row]).join('|'));
}

test('queues give the recorded elements and errors', async (own) => {
  for (const {queue: kind, options, script} of casesIn('queues.json')) {
    const queue = new tf.queue[kind](options);
    const [drawn, wanted] = [[], []];
    for (const {do: call, args, want, throws} of script) {
      const run = async () => own(await queue[call](...own(decode(args))));
      if (throws) {
        await assert.rejects(run, {code: throws});
      } else if (call === 'size') {
        assert.equal(queue.size(), want);
      } else if (!want) {
        await run();
      } else if (kind === 'RandomShuffleQueue') {
        drawn.push(...elementsOf(await run(), call));
        wanted.push(...elementsOf(decode(want), call));
        assert.equal(drawn.length, wanted.length);
      } else {
        check(await run(), want);
      }
    }
    assert.deepEqual(drawn.sort(), wanted.sort());
    queue.dispose();
  }
});

test("NumPy's files load, and what is saved loads again", (own) => {
  const binary = {'.npy': [loadNpy, saveNpy], '.npz': [loadNpz, saveNpz]};
  for (const {file, want, throws} of casesIn('npy/index.json')) {
    const [load, save] = binary[path.extname(file)] ?? [loadText, saveText];
    const content = vectorFile(`npy/${file}`, load === loadText ? 'utf8' : undefined);
    if (throws) {
      assert.throws(() => load(content), isRefusal, file);
    } else {
      const got = own(load(content));
      check(got, want);
      check(own(load(save(got))), want);
    }
  }
});
