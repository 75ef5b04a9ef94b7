//! JPEG, decoded by zune-jpeg and encoded by jpeg-encoder.

use jpeg_encoder::{
    ChromaSubsamplingMethod, ColorType, Encoder, EncodingError, PixelDensity, PixelDensityUnit, SamplingFactor,
};
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};
use zune_jpeg::{JpegDecoder, JpegScale};

use crate::Problem;
use crate::picture::{Picture, check_size};

fn unreadable(error: DecodeErrors) -> Problem {
    match error {
        DecodeErrors::Unsupported(kind) => format!("is a kind of JPEG that is not supported ({kind:?})"),
        _ if error.is_recoverable_eof() => "is a damaged JPEG: it ends too soon".into(),
        _ => format!("is a damaged JPEG: {}", error.to_string().trim().trim_matches('"')),
    }
}

/// The picture in grey or RGB, `ratio` times smaller each way. With `recovers`, what is missing or damaged is filled in.
pub fn decode(file: &[u8], wants_grey: bool, ratio: usize, recovers: bool) -> Result<Picture, Problem> {
    // Stray bytes between headers are common and harmless, so only the picture's data is read strictly.
    let lenient = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), lenient);
    decoder.decode_headers().map_err(unreadable)?;
    let (width, height) = decoder.dimensions().expect("the headers are decoded");
    // The format lets a height of 0 stand for one that follows the data, where the limit could not be checked in time.
    if height == 0 {
        return Err("is a kind of JPEG that is not supported (its header gives no height)".into());
    }
    check_size(width, height)?;

    let stored = decoder.input_colorspace().expect("the headers are decoded");
    let is_grey = stored == ColorSpace::Luma || (wants_grey && stored == ColorSpace::YCbCr);
    let output = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    let scale = match ratio {
        2 => Some(JpegScale::Half),
        4 => Some(JpegScale::Quarter),
        8 => Some(JpegScale::Eighth),
        _ => None,
    };
    decoder.set_options(lenient.set_strict_mode(!recovers).jpeg_set_out_colorspace(output).jpeg_set_scale(scale));
    let pixels = decoder.decode().map_err(unreadable)?;
    let (width, height) = decoder.output_dimensions().expect("the picture is decoded");
    Ok(Picture { pixels, height, width, channels: output.num_components() })
}

pub struct Settings {
    pub quality: u8,
    pub progressive: bool,
    pub optimizes_size: bool,
    pub halves_chroma: bool,
    pub per_centimetre: bool,
    pub density: (u16, u16),
    pub xmp: Vec<u8>,
}

/// What marks an APP1 segment as XMP.
const XMP_NAMESPACE: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";

/// The picture is grey or RGB, and its sides fit 16 bits.
pub fn encode(picture: &Picture, settings: Settings) -> Result<Vec<u8>, Problem> {
    let unwritable = |error: EncodingError| format!("cannot be written as a JPEG: {error}");
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, settings.quality);
    encoder.set_progressive(settings.progressive);
    encoder.set_optimized_huffman_tables(settings.optimizes_size);
    encoder.set_sampling_factor(if settings.halves_chroma { SamplingFactor::F_2_2 } else { SamplingFactor::F_1_1 });
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    let unit = if settings.per_centimetre { PixelDensityUnit::Centimeters } else { PixelDensityUnit::Inches };
    encoder.set_density(PixelDensity { density: settings.density, unit });
    if !settings.xmp.is_empty() {
        encoder.add_app_segment(1, [XMP_NAMESPACE, &settings.xmp].concat()).map_err(unwritable)?;
    }
    let colours = if picture.channels == 1 { ColorType::Luma } else { ColorType::Rgb };
    encoder.encode(&picture.pixels, picture.width as u16, picture.height as u16, colours).map_err(unwritable)?;
    Ok(file)
}
