// What the engine supports.

/** Whether the engine accepts a function that applies the SIMD instruction `opcode` to a vector. */
function supports(...opcode: number[]): boolean {
  const body = [0, 0x20, 0, 0xfd, ...opcode, 0x0b];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const declarations = [1, 6, 1, 0x60, 1, 0x7b, 1, 0x7b, 3, 2, 1, 0];
  return WebAssembly.validate(Uint8Array.of(...header, ...declarations, 10, body.length + 2, 1, body.length, ...body));
}

/** Probes with `v128.not`. */
export const hasSimd = (): boolean => typeof WebAssembly === 'object' && supports(0x4d);

/** Probes with `i32x4.relaxed_trunc_f32x4_s`. */
export const hasRelaxedSimd = (): boolean => supports(0x81, 0x02);
