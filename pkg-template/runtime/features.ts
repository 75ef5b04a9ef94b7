// What the engine supports.

/** Whether the engine accepts a function that applies the SIMD instruction `opcode` to that many vector `operands`. */
function supports(operands: number, ...opcode: number[]): boolean {
  const pushes = Array.from({length: operands}, () => [0x20, 0]).flat();
  const body = [0, ...pushes, 0xfd, ...opcode, 0x0b];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const declarations = [1, 6, 1, 0x60, 1, 0x7b, 1, 0x7b, 3, 2, 1, 0];
  return WebAssembly.validate(Uint8Array.of(...header, ...declarations, 10, body.length + 2, 1, body.length, ...body));
}

/** Probes with `v128.not`. */
export const hasSimd = (): boolean => typeof WebAssembly === 'object' && supports(1, 0x4d);

/** Probes with `f32x4.relaxed_madd`, which the kernels use most. */
export const hasRelaxedSimd = (): boolean => supports(3, 0x85, 0x02);
