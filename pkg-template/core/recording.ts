// What the core tells `compile` while that records a function (compile/record.ts).

interface Handled {
  handle: number;
}

export interface Listener {
  /** The name of the outermost op that is running. */
  op: string | undefined;
  /** The latest call into wasm gave this tensor. */
  made(tensor: Handled): void;
  /** JavaScript is about to see the tensor's elements. */
  read(tensor: Handled, caller: string): void;
  /** This is the state of a generator that was given no seed. */
  drawsAfresh(words: readonly number[]): void;
  /** The function cannot be replayed. */
  giveUp(reason: string): void;
}

export const recording: {listener: Listener | undefined} = {listener: undefined};
