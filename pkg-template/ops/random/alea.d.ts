declare module 'seedrandom/lib/alea.js' {
  export interface Generator {
    (): number;
    /** Three fractions of 2^32, and a carry. */
    state(): {s0: number; s1: number; s2: number; c: number};
  }
  export default function alea(seed: string, options: {state: true}): Generator;
}
