// 16-bit floats, which files hold and tensors do not.

let float16Bits: Int32Array | undefined;

/** The bits of the float32 that equals each of the 65536 float16s. */
function float16Table(): Int32Array {
  const value = (_: number, bits: number): number => {
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
    if (exponent === 31) return fraction ? NaN : sign * Infinity;
    return (sign * (exponent ? (1024 + fraction) * (1 << (exponent - 1)) : fraction)) / (1 << 24);
  };
  return (float16Bits ??= new Int32Array(new Float32Array(1 << 16).map(value).buffer));
}

/** Writes the 16-bit floats in `data` as float32s to `out`, which is aligned and twice as long. It needs no other memory. */
export function widenHalves(
  data: Uint8Array,
  format: 'float16' | 'bfloat16',
  out: Uint8Array,
  bigEndian = false,
): void {
  const length = data.length / 2;
  const halves = new DataView(data.buffer, data.byteOffset, data.length);
  const floats = new Int32Array(out.buffer, out.byteOffset, length);
  if (format === 'bfloat16') {
    for (let i = 0; i < length; i++) floats[i] = halves.getUint16(2 * i, !bigEndian) << 16;
  } else {
    const table = float16Table();
    for (let i = 0; i < length; i++) floats[i] = table[halves.getUint16(2 * i, !bigEndian)];
  }
}

/** The bits of the nearest float16 to each of `floats`, with ties to even. */
export function narrowToHalves(floats: Float32Array): Uint16Array {
  const words = new Uint32Array(floats.buffer, floats.byteOffset, floats.length);
  const halves = new Uint16Array(floats.length);
  for (let i = 0; i < halves.length; i++) {
    const [sign, magnitude] = [(words[i] >>> 16) & 0x8000, words[i] & 0x7fffffff];
    if (magnitude > 0x7f800000) {
      halves[i] = 0x7e00;
    } else if (magnitude < 0x38800000) {
      // Below the normal float16s, adding 0.5 in float32 rounds to their spacing.
      halves[i] = sign | ((Math.fround(Math.abs(floats[i]) + 0.5) - 0.5) * 2 ** 24);
    } else {
      const rounded = (magnitude + 0xfff + ((magnitude >> 13) & 1)) >> 13;
      halves[i] = sign | Math.min(rounded - ((127 - 15) << 10), 0x7c00);
    }
  }
  return halves;
}
