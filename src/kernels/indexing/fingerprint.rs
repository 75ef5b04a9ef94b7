//! FarmHash's Fingerprint64, the hash by which TensorFlow puts strings into buckets. It is fixed for ever, so trained
//! models depend on every bit of it.

use std::num::Wrapping;

type Word = Wrapping<u64>;

const K0: Word = Wrapping(0xc3a5_c85c_97cb_3127);
const K1: Word = Wrapping(0xb492_b66f_be98_f273);
const K2: Word = Wrapping(0x9ae1_6a3b_2f90_404f);

fn word(value: usize) -> Word {
    Wrapping(value as u64)
}

#[inline(never)]
fn load(bytes: &[u8], at: usize) -> Word {
    Wrapping(u64::from_le_bytes(*bytes[at..].first_chunk().expect("eight bytes remain")))
}

fn rotate(x: Word, bits: u32) -> Word {
    Wrapping(x.0.rotate_right(bits))
}

fn fold(x: Word) -> Word {
    x ^ (x >> 47)
}

fn combine(u: Word, v: Word, factor: Word) -> Word {
    fold((v ^ fold((u ^ v) * factor)) * factor) * factor
}

pub fn fingerprint(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    let factor = K2 + word(len) * word(2);
    let (head, tail) = (|at: usize| load(bytes, at), |back: usize| load(bytes, len - back));
    let half = |at: usize| Wrapping(u32::from_le_bytes([0, 1, 2, 3].map(|i| bytes[at + i])).into());
    // Mixes four words; the second is also added to `salt`.
    let mix = |[a, b, c, d]: [Word; 4], salt: Word| {
        let sum = rotate(a + b, 43) + rotate(c, 30) + d;
        (sum, combine(sum, a + rotate(b + salt, 18) + c, factor))
    };
    let hash = match len {
        0 => K2,
        1..4 => {
            let [first, middle, last] = [0, len / 2, len - 1].map(|at| usize::from(bytes[at]));
            fold((word(first + (middle << 8)) * K2) ^ (word(len + (last << 2)) * K0)) * K2
        }
        4..8 => combine(word(len) + (half(0) << 3), half(len - 4), factor),
        8..=16 => {
            let (a, b) = (head(0) + K2, tail(8));
            combine(rotate(b, 37) * factor + a, (rotate(a, 25) + b) * factor, factor)
        }
        17..=32 => mix([head(0) * K1, head(8), tail(8) * factor, tail(16) * K2], K2).1,
        33..=64 => {
            let first = head(0) * K2;
            let (y, z) = mix([first, head(8), tail(8) * factor, tail(16) * K2], K2);
            mix([head(16) * factor, head(24), (y + tail(32)) * factor, (z + tail(24)) * factor], first).1
        }
        _ => long(bytes),
    };
    hash.0
}

/// What is carried from one block of 64 bytes to the next.
#[derive(Default)]
struct State {
    x: Word,
    y: Word,
    z: Word,
    v: [Word; 2],
    w: [Word; 2],
}

impl State {
    #[inline(never)]
    fn absorb(&mut self, block: &[u8; 64], factor: Word, weight: Word) {
        let words: [Word; 8] = std::array::from_fn(|i| Wrapping(u64::from_le_bytes(block.as_chunks().0[i])));
        let stir = |words: &[Word], a: Word, b: Word| {
            let (start, end) = (a + words[0], a + words[0] + words[1] + words[2]);
            [end + words[3], rotate(b + start + words[3], 21) + rotate(end, 44) + start]
        };
        let State { x, y, z, v, w } = *self;
        let x = (rotate(x + y + v[0] + words[1], 37) * factor) ^ (w[1] * weight);
        let y = rotate(y + v[1] + words[6], 42) * factor + v[0] * weight + words[5];
        let z = rotate(z + w[0], 33) * factor;
        let (v, w) = (stir(&words[..4], v[1] * factor, x + w[0]), stir(&words[4..], z + w[1], y + words[2]));
        *self = State { x: z, y, z: x, v, w };
    }
}

/// More than 64 bytes: whole blocks, and then the last 64 bytes, which may overlap them.
fn long(bytes: &[u8]) -> Word {
    const SEED: Word = Wrapping(81);
    let y = SEED * K1 + word(113);
    let mut state = State { x: SEED * K2 + load(bytes, 0), y, z: fold(y * K2 + word(113)) * K2, ..State::default() };
    let (blocks, rest) = bytes[..bytes.len() - 1].as_chunks();
    blocks.iter().for_each(|block| state.absorb(block, K1, word(1)));
    let factor = K1 + ((state.z & word(0xff)) << 1);
    state.w[0] += word(rest.len());
    state.v[0] += state.w[0];
    state.w[0] += state.v[0];
    state.absorb(bytes.last_chunk().expect("there is a whole block"), factor, word(9));
    let State { x, y, z, v, w } = state;
    combine(combine(v[0], w[0], factor) + fold(y) * K0 + z, combine(v[1], w[1], factor) + x, factor)
}
