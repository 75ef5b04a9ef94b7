//! The module behind the image functions of `tilewise/tfjs-node`: JPEG and PNG, to and from rows of 8-bit pixels.
//!
//! The wrapper checks the arguments, writes the input where `reserve` says, and calls a codec, which returns the address of
//! a [`Reply`].

#![feature(alloc_error_hook)]

mod jpeg;
mod picture;
mod planes;
mod png;

use std::cell::{Cell, RefCell};

use picture::Picture;

/// What is wrong with the input, in words that follow its name.
type Problem = String;

/// Where a codec's bytes are, and what they mean. It is valid until the next call.
#[derive(Default)]
#[repr(C)]
struct Reply {
    /// Whether the bytes are the text of a [`Problem`].
    refused: usize,
    address: usize,
    len: usize,
    /// The height, width and channels of decoded pixels.
    shape: [usize; 3],
}

thread_local! {
    /// The input before a call, and the output after it.
    static BYTES: RefCell<Vec<u8>> = RefCell::default();
    static REPLY: RefCell<Reply> = RefCell::default();
    static RAN_OUT_OF_MEMORY: Cell<bool> = Cell::default();
}

/// The address of an input of `len` bytes.
#[unsafe(no_mangle)]
extern "C" fn reserve(len: usize) -> *mut u8 {
    std::alloc::set_alloc_error_hook(|_| RAN_OUT_OF_MEMORY.set(true));
    BYTES.set(vec![0; len]);
    BYTES.with_borrow_mut(|bytes| bytes.as_mut_ptr())
}

/// The libraries trap when they cannot allocate. This tells that trap from a bug.
#[unsafe(no_mangle)]
extern "C" fn ran_out_of_memory() -> bool {
    RAN_OUT_OF_MEMORY.get()
}

fn reply(outcome: Result<(Vec<u8>, [usize; 3]), Problem>) -> *const Reply {
    let refused = outcome.is_err().into();
    let (bytes, shape) = outcome.unwrap_or_else(|problem| (problem.into_bytes(), [0; 3]));
    REPLY.set(Reply { refused, address: bytes.as_ptr() as usize, len: bytes.len(), shape });
    BYTES.set(bytes);
    REPLY.with(RefCell::as_ptr)
}

/// `channels` of 0 keeps the picture's own.
fn reply_with_pixels(decoded: Result<Picture, Problem>, channels: usize) -> *const Reply {
    let converted = decoded.map(|picture| if channels == 0 { picture } else { picture.with_channels(channels) });
    reply(converted.map(|Picture { pixels, height, width, channels }| (pixels, [height, width, channels])))
}

fn reply_with_file(encoded: Result<Vec<u8>, Problem>) -> *const Reply {
    reply(encoded.map(|file| (file, [0; 3])))
}

#[unsafe(no_mangle)]
extern "C" fn decode_jpeg(
    channels: usize,
    ratio: u32,
    interpolates: bool,
    recovers: bool,
    is_accurate: bool,
) -> *const Reply {
    let reading = jpeg::Reading { wants_grey: channels == 1, ratio, interpolates, recovers, is_accurate };
    reply_with_pixels(jpeg::decode(BYTES.take(), reading), channels)
}

#[unsafe(no_mangle)]
extern "C" fn decode_png(channels: usize) -> *const Reply {
    reply_with_pixels(png::decode(&BYTES.take(), channels), channels)
}

/// The input is the pixels, followed by any XMP metadata.
#[unsafe(no_mangle)]
extern "C" fn encode_jpeg(
    height: usize,
    width: usize,
    channels: usize,
    quality: u8,
    progressive: bool,
    optimizes_size: bool,
    halves_chroma: bool,
    per_centimetre: bool,
    x_density: u16,
    y_density: u16,
) -> *const Reply {
    let mut pixels = BYTES.take();
    let xmp = pixels.split_off(height * width * channels);
    let density = (x_density, y_density);
    let settings = jpeg::Settings { quality, progressive, optimizes_size, halves_chroma, per_centimetre, density, xmp };
    reply_with_file(jpeg::encode(&Picture { pixels, height, width, channels }, settings))
}

#[unsafe(no_mangle)]
extern "C" fn encode_png(height: usize, width: usize, channels: usize, level: u8) -> *const Reply {
    reply_with_file(png::encode(&Picture { pixels: BYTES.take(), height, width, channels }, level))
}

/// For the wrapper, which refuses a larger tensor before it reads the values.
#[unsafe(no_mangle)]
extern "C" fn max_pixels() -> usize {
    picture::MAX_PIXELS
}
