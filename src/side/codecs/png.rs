//! PNG, through the png crate.

use std::io::Cursor;

use png::{ColorType, Decoder, DecodingError, DeflateCompression, Encoder, EncodingError, Limits, Transformations};

use crate::Problem;
use crate::picture::{MAX_PIXELS, Picture, check_size};

fn unreadable(error: DecodingError) -> Problem {
    match error {
        // Reading from memory can fail in no other way.
        DecodingError::IoError(_) => "is a damaged PNG: it ends too soon".into(),
        _ => format!("is a damaged PNG: {error}"),
    }
}

/// The picture, or the first of an animation, with 8 bits for each channel.
pub fn decode(file: &[u8], wanted_channels: usize) -> Result<Picture, Problem> {
    // Room for the longest row that the size limit allows.
    let mut decoder = Decoder::new_with_limits(Cursor::new(file), Limits { bytes: 8 * MAX_PIXELS });
    decoder.set_transformations(Transformations::EXPAND | Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(unreadable)?;
    let (width, height, stored) = (header.width as usize, header.height as usize, header.color_type);
    check_size(width, height)?;

    let mut reader = decoder.read_info().map_err(unreadable)?;
    let mut pixels = vec![0; reader.output_buffer_size().expect("the size is within the limit")];
    let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;
    if (frame.width as usize, frame.height as usize) != (width, height) {
        return Err("is a damaged PNG: its first frame does not fill it".into());
    }
    let picture = Picture { pixels, height, width, channels: frame.color_type.samples() };
    // As in TensorFlow, one colour that is marked as transparent does not add a channel unless that is asked for.
    let keeps_stored = wanted_channels == 0 && stored != ColorType::Indexed;
    Ok(if keeps_stored { picture.with_channels(stored.samples()) } else { picture })
}

/// `level` is zlib's, from 0 to 9.
pub fn encode(picture: &Picture, level: u8) -> Result<Vec<u8>, Problem> {
    const COLOURS: [ColorType; 4] = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba];
    let unwritable = |error: EncodingError| format!("cannot be written as a PNG: {error}");
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, picture.width as u32, picture.height as u32);
    encoder.set_color(COLOURS[picture.channels - 1]);
    encoder.set_deflate_compression(match level {
        0 => DeflateCompression::NoCompression,
        _ => DeflateCompression::Level(level),
    });
    let mut writer = encoder.write_header().map_err(unwritable)?;
    writer.write_image_data(&picture.pixels).map_err(unwritable)?;
    writer.finish().map_err(unwritable)?;
    Ok(file)
}
