// Writes the module as text that compresses well. pkg-template/runtime/unpack.ts reverses it.
//
// Much of the code differs only in its locals and constants, and repeats exactly once those are taken out. So a small state
// machine that follows wasm's instruction format sorts the bytes into streams. It need not follow the format
// perfectly, as the loader runs the same machine. Each byte then becomes one printable character, or two if it is rare.
// Base64 would hide the repeats from a compressor, which looks for whole bytes. docs/contributing/packaging.md has the measurements.

const STREAMS = [0, 1, 2, 3, 4, 5];
const [OUTSIDE_CODE, OPCODES, LOCALS, CONSTANTS, OFFSETS, LABELS] = STREAMS;

const within = (byte, first, last) => byte >= first && byte <= last;
/** The states that pass over `count` bytes, named `bytes1` for the last. */
const fixedBytes = (count) =>
  Array.from({length: count}, (_, i) => [`bytes${i + 1}`, [OPCODES, () => (i ? `bytes${i}` : 'opcode')]]);
/** A state that lasts for one LEB128 number. */
const leb = (stream, name, then = 'opcode') => [stream, (byte) => (byte < 128 ? then : name)];

function afterOpcode(byte) {
  if (within(byte, 0x20, 0x22)) return 'local';
  if (within(byte, 0x28, 0x3e)) return 'alignment';
  if (within(byte, 0x41, 0x42)) return 'number';
  if (within(byte, 0x0c, 0x0d)) return 'label';
  if (within(byte, 0x02, 0x04) || [0x0e, 0x10, 0x11, 0x23, 0x24].includes(byte)) return 'index';
  return {0x43: 'bytes4', 0x44: 'bytes8', 0xfc: 'index', 0xfd: 'simd'}[byte] ?? 'opcode';
}

function afterSimdPrefix(byte) {
  if (byte <= 0x0b || within(byte, 0x54, 0x5d)) return 'alignment';
  if (byte <= 0x0d) return 'bytes16';
  return within(byte, 0x15, 0x22) || byte >= 128 ? 'bytes1' : 'opcode';
}

/** For each state, the stream that its byte goes to, and the state that the byte leads to. */
const STATES = {
  outsideCode: [OUTSIDE_CODE, () => 'outsideCode'],
  opcode: [OPCODES, afterOpcode],
  simd: [OPCODES, afterSimdPrefix],
  alignment: [OPCODES, () => 'offset'],
  index: leb(OPCODES, 'index'),
  label: leb(LABELS, 'label'),
  local: leb(LOCALS, 'local'),
  number: leb(CONSTANTS, 'number'),
  offset: leb(OFFSETS, 'offset'),
  ...Object.fromEntries(fixedBytes(16)),
};
const NAMES = Object.keys(STATES);
const BYTES = [...Array(256).keys()];

/** Printable ASCII that needs no escape in any string literal, nor in a script within HTML. */
const CHARACTERS = BYTES.slice(32, 127).filter((code) => !`"'\`\\$<`.includes(String.fromCharCode(code)));
const ESCAPES = CHARACTERS.slice(-2);
const DIGITS = CHARACTERS.slice(0, -2);

/** Each byte's characters. `bytes[c]` is the byte for the character `c`, and `bytes[128 * n + c]` for `c` after escape `n`. */
function chooseCodes(stream, isText) {
  const counts = BYTES.map(() => 0);
  for (const byte of stream) counts[byte]++;
  const [codes, bytes] = [[], new Array(3 * 128).fill(0)];
  const byCount = BYTES.toSorted((a, b) => counts[b] - counts[a]);
  // Messages and names stay readable, so that a compressor finds their words in its dictionary and in the JavaScript.
  const others = byCount.filter((byte) => !DIGITS.includes(byte));
  const isCommon = (digit) => byCount.indexOf(digit) < DIGITS.length || /[a-z ]/.test(String.fromCharCode(digit));
  const firstPage = DIGITS.map((digit) => (isCommon(digit) ? digit : others.shift()));
  const common = isText ? firstPage : BYTES.filter((byte) => byCount.indexOf(byte) < DIGITS.length);
  // In rising order, the streams' tables have long runs in common, which compress well.
  const order = [...new Set([...common, ...BYTES])];
  order.forEach((byte, rank) => {
    const [page, digit] = [Math.floor(rank / DIGITS.length), DIGITS[rank % DIGITS.length]];
    codes[byte] = String.fromCharCode(...(page ? [ESCAPES[page - 1], digit] : [digit]));
    bytes[128 * page + digit] = byte;
  });
  return {codes, bytes};
}

/** `code` is the extent of the code section. */
export function pack(module, code) {
  const parts = [
    [code.start, 'outsideCode'],
    [code.end, 'opcode'],
    [module.length, 'outsideCode'],
  ];
  const streams = STREAMS.map(() => []);
  let at = 0;
  for (let [end, state] of parts) {
    for (; at < end; at++) {
      const [stream, next] = STATES[state];
      streams[stream].push(module[at]);
      state = next(module[at]);
    }
  }
  const alphabets = streams.map((stream, index) => chooseCodes(stream, index === OUTSIDE_CODE));
  const texts = streams.map((stream, index) => stream.map((byte) => alphabets[index].codes[byte]).join(''));
  return {
    text: texts.join(''),
    starts: texts.map((_, i) => texts.slice(0, i).join('').length),
    firstEscape: ESCAPES[0],
    bytes: alphabets.flatMap(({bytes}) => bytes),
    streamOfState: NAMES.map((name) => STATES[name][0]),
    transitions: NAMES.flatMap((name) => BYTES.map((byte) => NAMES.indexOf(STATES[name][1](byte)))),
    parts: parts.map(([end, state]) => [end, NAMES.indexOf(state)]),
  };
}
