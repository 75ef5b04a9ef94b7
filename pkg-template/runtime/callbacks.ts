// The functions that the module imports (src/host.rs). `compile` supplies their bodies, so that apps without it carry neither.

export interface Callbacks {
  stepEnded(): void;
  linkModule(slot: number, id: number, address: number, length: number): number;
}

export const callbacks = {} as Callbacks;

export const step_ended: Callbacks['stepEnded'] = () => callbacks.stepEnded();
export const link_module: Callbacks['linkModule'] = (slot, id, address, length) =>
  callbacks.linkModule(slot, id, address, length);
