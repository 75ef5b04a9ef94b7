// Moves bytes through the codecs of src/side/codecs.
import {Refusal, expected, refuse} from '../core/errors.js';
import {packed} from '../generated/side/codecs.js';
import {sideModule, type SideExports} from '../runtime/side.js';

type Codec = 'decode_jpeg' | 'decode_png' | 'encode_jpeg' | 'encode_png';
type Setting = number | boolean;
type Functions = Record<Codec, (...settings: number[]) => number> & {
  reserve(length: number): number;
  max_pixels(): number;
  ran_out_of_memory(): number;
};

const withModule = sideModule<Functions>(packed);

/** The words in Rust's `Reply`. */
const REPLY_LENGTH = 6;

export interface Reply {
  /** A view of the module's memory, which the next call overwrites. */
  bytes: Uint8Array;
  shape: [height: number, width: number, channels: number];
}

export const maxPixels = (): number => withModule((side) => side.max_pixels());

function call(side: SideExports<Functions>, codec: Codec, inputs: ArrayLike<number>[], settings: Setting[]): number[] {
  let at = side.reserve(inputs.reduce((sum, {length}) => sum + length, 0)) >>> 0;
  for (const input of inputs) {
    new Uint8Array(side.memory.buffer).set(input, at);
    at += input.length;
  }
  const replyAt = side[codec](...settings.map(Number)) >>> 0;
  return [...new Uint32Array(side.memory.buffer, replyAt, REPLY_LENGTH)];
}

/** Runs `codec` on `inputs`, one after another, each value as a byte. A refusal is about the argument `name`. */
export function run(codec: Codec, name: string, inputs: ArrayLike<number>[], settings: Setting[]): Reply {
  return withModule((side) => {
    try {
      const [refused, address, length, ...shape] = call(side, codec, inputs, settings);
      const bytes = new Uint8Array(side.memory.buffer, address, length);
      if (refused) refuse(`${name} ${new TextDecoder().decode(bytes)}`);
      return {bytes, shape: shape as Reply['shape']};
    } catch (error) {
      if (side.ran_out_of_memory()) refuse(`out of memory: ${name} is too large a picture for this engine`);
      throw error;
    }
  });
}

/** Runs `body`, and puts the name of the function that the user called in front of a refusal. */
export function named<T>(name: string, body: () => T): T {
  try {
    return body();
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.reason, `node.${name}`) : error;
  }
}

export function oneOf<T>(value: T, name: string, allowed: T[]): T {
  const list = allowed.map((each) => (typeof each === 'string' ? `'${each}'` : each)).join(', ');
  return allowed.includes(value) ? value : expected(name, allowed.length > 1 ? `one of ${list}` : list, value);
}
