// A program that loads the backend twice, as a server bundled once for each route does, or a test after `jest.resetModules()`.
import assert from 'node:assert/strict';
import {createRequire} from 'node:module';
import {test} from 'node:test';

const require = createRequire(import.meta.url);

function loadAfresh() {
  for (const file of Object.keys(require.cache)) delete require.cache[file];
  return {tf: require('@tensorflow/tfjs-core'), backend: require('tilewise/tfjs')};
}

const first = loadAfresh();
await first.tf.setBackend('tilewise');
const earlier = first.tf.tensor([1, 2, 3]);
const second = loadAfresh();

test('ops of either copy take tensors of either', async () => {
  assert.notEqual(first.tf, second.tf);
  await second.tf.setBackend('tilewise');
  const later = second.tf.tensor([10, 20, 30]);
  for (const {tf} of [first, second]) assert.deepEqual(tf.add(earlier, later).arraySync(), [11, 22, 33]);
});

test("every export of a later copy is the first copy's, whichever build it is", async () => {
  assert.notEqual(first.backend, second.backend);
  assert.deepEqual(second.backend, first.backend);
  assert.deepEqual({...(await import('../../pkg/tfjs/index.js'))}, first.backend);
});

test("the second copy sets the backend's threads", async () => {
  second.backend.setThreadsCount(3);
  await second.tf.ready();
  assert.equal(first.backend.getThreadsCount(), 3);
});

test("the second copy's compile replays a function of the second tfjs", () => {
  let runs = 0;
  const compiled = second.backend.compile((x) => (runs++, second.tf.add(second.tf.square(x), earlier)), {pure: true});
  const scales = [1, 2, 3, 4, 5];
  const results = scales.map((scale) => compiled(second.tf.fill([3], scale)).arraySync());
  assert.deepEqual(
    results,
    scales.map((scale) => [1, 2, 3].map((term) => scale ** 2 + term)),
  );
  assert.ok(runs < scales.length, compiled.explain());
});
