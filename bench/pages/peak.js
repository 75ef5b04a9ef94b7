// Times a loop of nothing but multiply-adds, in turns with products of several sizes.
import {race} from '../timer.js';

const [I32, V128, SIMD] = [0x7f, 0x7b, 0xfd];
const get = (local) => [0x20, local];
const set = (local) => [0x21, local];

/** Twelve independent sums hide the latency, and with their two operands and a temporary they fit x86's registers. */
const SUMS = 12;
const FLOPS_PER_TURN = SUMS * 4 * 2;

function leb128(value) {
  return value < 128 ? [value] : [(value & 127) | 128, ...leb128(value >> 7)];
}
const sized = (bytes) => [...leb128(bytes.length), ...bytes];

/** A function that takes `turns` turns of `sum = sum * a + b`. It loads and stores its vectors, so none is optimised away. */
function multiplyAddLoop(relaxed) {
  const vectors = Array.from({length: SUMS + 2}, (_, i) => i + 1);
  const [a, b, ...sums] = vectors;
  const at = (local) => [4, ...leb128(16 * local)];
  const step = (sum) =>
    relaxed
      ? [...get(sum), ...get(a), ...get(b), SIMD, 0x85, 2]
      : [...get(sum), ...get(a), SIMD, 0xe6, 1, ...get(b), SIMD, 0xe4, 1];
  const body = [
    ...[1, vectors.length, V128],
    ...vectors.flatMap((local) => [0x41, 0, SIMD, 0x00, ...at(local), ...set(local)]),
    ...[0x03, 0x40, ...sums.flatMap((sum) => [...step(sum), ...set(sum)])],
    ...[...get(0), 0x41, 1, 0x6b, 0x22, 0, 0x0d, 0, 0x0b], // repeat while --turns is not zero
    ...sums.flatMap((sum) => [0x41, 0, ...get(sum), SIMD, 0x0b, ...at(sum)]),
    0x0b,
  ];
  const sections = {
    1: [1, 0x60, 1, I32, 0], // the type
    3: [1, 0], // the function
    5: [1, 0, 1], // one page of memory
    7: [1, ...sized([...new TextEncoder().encode('run')]), 0, 0], // the export
    10: [1, ...sized(body)],
  };
  const bytes = [0, 97, 115, 109, 1, 0, 0, 0, ...Object.entries(sections).flatMap(([id, b]) => [+id, ...sized(b)])];
  return new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes))).exports.run;
}

/** The best GFLOP/s of the loop, and then of each `[rows, depth, columns]`. */
export async function measure(tf, relaxed, sizes) {
  const [loop, turns] = [multiplyAddLoop(relaxed), 100_000];
  const jobs = [
    {flops: turns * FLOPS_PER_TURN, run: () => loop(turns)},
    ...sizes.map(([rows, depth, columns]) => {
      const [a, b] = [tf.randomUniform([rows, depth]), tf.randomUniform([depth, columns])];
      return {flops: 2 * rows * depth * columns, run: () => tf.matMul(a, b).dispose()};
    }),
  ];
  const times = await race(jobs.map(({run}) => run));
  return jobs.map(({flops}, i) => flops / times[i] / 1e6);
}
