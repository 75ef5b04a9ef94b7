// Lets one copy of each kernel serve engines with and without relaxed SIMD.
//
// The compiler emits relaxed instructions. Here each is replaced by plain ones that compute the same thing, and its place is
// recorded. Where the engine has relaxed SIMD, the loader writes the instruction back, padded with `nop`s.
import {BinaryReader, BinaryReaderState, SectionCode} from 'wasmparser';

const NOP = 0x01;
const V128 = 0x7b;
const LOCAL_GET = 0x20;
const LOCAL_SET = 0x21;
const I32_CONST = 0x41;
/** The most vector locals that a replacement needs. */
const SPARE_LOCALS = 3;
/** How wasmparser numbers the opcodes from `0xfd 256` on, which are the relaxed ones. */
const RELAXED_BASE = 0xfd000;

/** An unsigned LEB128 of at least `width` bytes. */
function leb(value, width = 1) {
  return value < 128 && width <= 1 ? [value] : [(value & 127) | 128, ...leb(value >>> 7, width - 1)];
}

const simd = (opcode) => [0xfd, ...leb(opcode, 2)];

/** `a * b + c`, with `c` waiting in a spare local while the product is formed. */
const multiplyAdd = (product, add) => (spare) => [
  ...[LOCAL_SET, ...leb(spare, 2)],
  ...product.flatMap(simd),
  ...[LOCAL_GET, ...leb(spare, 2)],
  ...simd(add),
];

const [SHIFT_LEFT, SHIFT_SIGNED, SHIFT_UNSIGNED] = [0x8b, 0x8c, 0x8d]; // of i16x8

/** `dot(a, b) + c` of bytes, as the dot products of their odd and their even lanes. Only seven bits of `b`'s even ones count. */
function dotBytes(spare) {
  const [a, b, c] = [0, 1, 2].map((i) => leb(spare + i, 2));
  const shifted = (local, bits, ...shifts) => [
    ...[LOCAL_GET, ...local],
    ...shifts.flatMap((shift) => [I32_CONST, bits, ...simd(shift)]),
  ];
  const dotAndAdd = [...simd(0xba), ...simd(0xae)]; // i32x4.dot_i16x8_s, i32x4.add
  return [
    ...[c, b, a].flatMap((local) => [LOCAL_SET, ...local]),
    ...[LOCAL_GET, ...c],
    ...[...shifted(a, 8, SHIFT_SIGNED), ...shifted(b, 8, SHIFT_UNSIGNED), ...dotAndAdd],
    ...[...shifted(a, 8, SHIFT_LEFT, SHIFT_SIGNED), ...shifted(b, 9, SHIFT_LEFT, SHIFT_UNSIGNED), ...dotAndAdd],
  ];
}

const PLAIN = new Map([
  [0x100, () => simd(0x0e)], // i8x16.relaxed_swizzle: i8x16.swizzle
  [0x101, () => simd(0xf8)], // i32x4.relaxed_trunc_f32x4_s: i32x4.trunc_sat_f32x4_s
  [0x105, multiplyAdd([0xe6], 0xe4)], // f32x4.relaxed_madd: mul, add
  [0x106, multiplyAdd([0xe6, 0xe1], 0xe4)], // f32x4.relaxed_nmadd: mul, neg, add
  [0x107, multiplyAdd([0xf2], 0xf0)], // f64x2.relaxed_madd
  [0x108, multiplyAdd([0xf2, 0xed], 0xf0)], // f64x2.relaxed_nmadd
  [0x10b, () => simd(0x52)], // i32x4.relaxed_laneselect: v128.bitselect
  [0x113, dotBytes], // i32x4.relaxed_dot_i8x16_i7x16_add_s
]);

/**
 * LLVM turns `pmin` and `pmax` into relaxed forms that treat NaN as the CPU likes. These undo that on every engine, assuming
 * that the operands kept their order. src/simd.rs says what that means for kernels, and extrema.test.mjs tests it.
 */
const UNWANTED = new Map([
  [0x10d, 0xea], // f32x4.pmin
  [0x10e, 0xeb], // f32x4.pmax
  [0x10f, 0xf6], // f64x2.pmin
  [0x110, 0xf7], // f64x2.pmax
]);

/** The code section's extent, and each function's locals and relaxed instructions. */
function scan(bytes) {
  const reader = new BinaryReader();
  reader.setData(new Uint8Array(bytes).buffer, 0, bytes.length);
  const [types, signatures, bodies, section] = [[], [], [], {}];
  for (let before = 0; reader.read(); before = reader.position) {
    const {state, result} = reader;
    if (state === BinaryReaderState.ERROR) throw reader.error;
    if (state === BinaryReaderState.TYPE_SECTION_ENTRY) types.push(result);
    if (state === BinaryReaderState.FUNCTION_SECTION_ENTRY) signatures.push(types[result.typeIndex]);
    if (state === BinaryReaderState.BEGIN_SECTION && result.id === SectionCode.Code) section.start = before;
    if (state === BinaryReaderState.BEGIN_FUNCTION_BODY) {
      const spare = result.locals.reduce((sum, {count}) => sum + count, signatures[bodies.length].params.length);
      bodies.push({locals: result.locals, spare, start: reader.position, sites: []});
    }
    if (state === BinaryReaderState.CODE_OPERATOR && result.code >= RELAXED_BASE + 0x100) {
      bodies.at(-1).sites.push({start: before, end: reader.position, opcode: result.code - RELAXED_BASE});
    }
    if (state === BinaryReaderState.END_FUNCTION_BODY) section.end = bodies.at(-1).end = reader.position;
  }
  return {section, bodies};
}

function replacement(opcode, spare) {
  if (UNWANTED.has(opcode)) return {plain: simd(UNWANTED.get(opcode))};
  if (!PLAIN.has(opcode)) throw new Error(`relaxed opcode 0x${opcode.toString(16)} has no plain form`);
  const plain = PLAIN.get(opcode)(spare);
  return {plain, relaxed: plain.map((_, i) => simd(opcode)[i] ?? NOP)};
}

/** A function's body in pieces: runs of bytes, and `{plain, relaxed}` for each site. */
function rewrite(bytes, {locals, spare, start, end, sites}) {
  const declared = locals.map(({count, type}) => [...leb(count), type.kind & 0x7f]);
  if (sites.length) declared.push([SPARE_LOCALS, V128]);
  const pieces = [{plain: [...leb(declared.length), ...declared.flat()]}];
  let at = start;
  for (const site of sites) {
    pieces.push({plain: bytes.subarray(at, site.start)}, replacement(site.opcode, spare));
    at = site.end;
  }
  return sized([...pieces, {plain: bytes.subarray(at, end)}]);
}

const sized = (pieces) => [{plain: leb(pieces.reduce((size, {plain}) => size + plain.length, 0))}, ...pieces];

/**
 * Returns a module without relaxed SIMD, the extent of its code, and the patches that restore it: each is the bytes to
 * write, and the distances from each place where they go to the next.
 */
export function lowerRelaxedSimd(bytes) {
  const {section, bodies} = scan(bytes);
  const pieces = [
    {plain: bytes.subarray(0, section.start + 1)},
    ...sized([{plain: leb(bodies.length)}, ...bodies.flatMap((body) => rewrite(bytes, body))]),
    {plain: bytes.subarray(section.end)},
  ];
  const patches = new Map();
  let offset = 0;
  for (const {plain, relaxed} of pieces) {
    if (relaxed) {
      const patch = patches.get(`${relaxed}`) ?? {relaxed, gaps: [], last: 0};
      patch.gaps.push(offset - patch.last);
      patches.set(`${relaxed}`, {...patch, last: offset});
    }
    offset += plain.length;
  }
  return {
    module: Buffer.concat(pieces.map(({plain}) => Uint8Array.from(plain))),
    code: {start: section.start, end: offset - (bytes.length - section.end)},
    patches: [...patches.values()].map(({relaxed, gaps}) => [relaxed, gaps]),
  };
}
