// Every writer keeps plain values as it was given them.
import assert from 'node:assert/strict';
import {loadNpy, loadNpz, loadText, saveNpy, saveNpz, saveText} from 'tilewise/npy';
import {loadSafetensors, saveSafetensors} from 'tilewise/safetensors';
import {assertRefuses, test} from '../support/index.mjs';

const ROUND_TRIPS = [
  (x) => loadNpy(saveNpy(x)),
  (x) => loadNpz(saveNpz({x})).x,
  (x) => loadSafetensors(saveSafetensors({x})).x,
  (x, dtype) => loadText(saveText(x), {dtype}),
];

// prettier-ignore
const CASES = [
  [[16777217, 0.1], 'float64'],
  [1e300, 'float64'],
  [[true, false], 'bool', [1, 0]],
  [[true, 2.5], 'float64', [1, 2.5]],
  [[-(2n ** 63n), 1n], 'int64'],
  [[2n ** 63n, 1n], 'uint64'],
  [[2n ** 53n + 1n, 3], 'int64', [2n ** 53n + 1n, 3n]],
  [[1n, 2.5], 'float64', [1, 2.5]],
  [Uint8ClampedArray.of(0, 255), 'uint8', [0, 255]],
  [Buffer.from([1, 200]), 'uint8', [1, 200]],
  [[Uint8Array.of(1, 2), Uint8Array.of(3, 4)], 'uint8', [[1, 2], [3, 4]]],
  [[Int32Array.of(1, 2), [0.1, -3.5]], 'float64', [[1, 2], [0.1, -3.5]]],
  [[Int8Array.of(-1, 2), Uint32Array.of(4e9, 0)], 'int64', [[-1n, 2n], [4000000000n, 0n]]],
  ...[Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array].map(
    (Kind) => [Kind.of(-1, 0.1), Kind.name.slice(0, -'Array'.length).toLowerCase(), [...Kind.of(-1, 0.1)]],
  ),
  [BigInt64Array.of(-1n, 1n), 'int64', [-1n, 1n]],
  [BigUint64Array.of(-1n, 1n), 'uint64', [2n ** 64n - 1n, 1n]],
];

test('a file holds the values that it was given, in their own type', () => {
  for (const roundTrip of ROUND_TRIPS) {
    for (const [given, dtype, want = given] of CASES) {
      const loaded = roundTrip(given, dtype);
      assert.deepEqual([loaded.dtype, loaded.arraySync()], [dtype, want]);
    }
  }
});

test('values that no dtype holds are refused', () => {
  for (const roundTrip of ROUND_TRIPS) {
    for (const given of [[2n ** 64n + 1n], [2n ** 53n + 1n, 0.5], [-1n, 2n ** 63n + 1n]]) {
      assertRefuses(() => roundTrip(given), /^save\w+: .*dtype/);
    }
  }
});
