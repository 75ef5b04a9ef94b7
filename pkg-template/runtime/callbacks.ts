// The functions that the module imports (src/host.rs). `compile` supplies their bodies, so that apps without it carry neither.

export interface Callbacks {
  observeCall(op: number, numbers: Float64Array): boolean;
  linkModule(slot: number, id: number, address: number, length: number): number;
}

export const callbacks = {} as Callbacks;

export const observe_call: Callbacks['observeCall'] = (op, numbers) => callbacks.observeCall(op, numbers);
export const link_module: Callbacks['linkModule'] = (slot, id, address, length) =>
  callbacks.linkModule(slot, id, address, length);
