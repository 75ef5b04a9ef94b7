//! JPEG, through libjpeg-turbo-rs, a port of the library that TensorFlow uses.

use libjpeg_turbo_rs::{
    ColorSpace, ComponentInfo, DctMethod, DecodeLimits, DecodeWarning, Decoder, Encoder, JpegError, MarkerSaveConfig,
    PixelFormat, ScalingFactor, Subsampling,
};

use crate::picture::{Picture, check_size};
use crate::{Problem, planes};

const ADOBE_MARKER: u8 = 0xee;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const ENDS_TOO_SOON: &str = "is a damaged JPEG: it ends too soon";

fn unreadable(error: JpegError) -> Problem {
    match error {
        JpegError::Unsupported(kind) => format!("is a kind of JPEG that is not supported ({kind})"),
        JpegError::UnexpectedEof => ENDS_TOO_SOON.into(),
        JpegError::LimitExceeded { .. } | JpegError::AllocationFailed { .. } => format!("is too large a JPEG: {error}"),
        _ => format!("is a damaged JPEG: {error}"),
    }
}

pub struct Reading {
    pub wants_grey: bool,
    /// How many times smaller the picture is each way.
    pub ratio: u32,
    /// Whether colours are interpolated, or just repeated, where the file has fewer of them than pixels.
    pub interpolates: bool,
    /// Whether what is missing or damaged is filled in.
    pub recovers: bool,
    pub is_accurate: bool,
}

/// A colour is what its ink and the black leave of white. Adobe's files store that, and others the ink.
fn rgb_from_cmyk(pixels: &[u8], is_adobes: bool) -> Vec<u8> {
    let left = |value: u8| u16::from(if is_adobes { value } else { !value });
    pixels
        .as_chunks()
        .0
        .iter()
        .flat_map(|&[c, m, y, k]| [c, m, y].map(|ink| (left(ink) * left(k) / 255) as u8))
        .collect()
}

fn decode_whole(mut decoder: Decoder, reading: &Reading) -> Result<(Picture, Vec<DecodeWarning>), JpegError> {
    let format = match decoder.jpeg_color_space() {
        ColorSpace::Grayscale => PixelFormat::Grayscale,
        ColorSpace::YCbCr if reading.wants_grey => PixelFormat::Grayscale,
        ColorSpace::Cmyk | ColorSpace::Ycck => PixelFormat::Cmyk,
        _ => PixelFormat::Rgb,
    };
    if format == PixelFormat::Cmyk {
        decoder.save_markers(MarkerSaveConfig::Specific(vec![ADOBE_MARKER]));
    }
    decoder.set_output_format(format);
    decoder.set_scale(ScalingFactor::try_new(1, reading.ratio)?);
    decoder.set_fast_upsample(!reading.interpolates);
    let image = decoder.decode_image()?;
    let is_adobes = image.markers().iter().any(|marker| marker.data.starts_with(b"Adobe"));
    let pixels = if format == PixelFormat::Cmyk { rgb_from_cmyk(&image.data, is_adobes) } else { image.data };
    let channels = if format == PixelFormat::Grayscale { 1 } else { 3 };
    Ok((Picture { pixels, height: image.height, width: image.width, channels }, image.warnings))
}

fn has_more_colour_than_brightness(decoder: &Decoder) -> bool {
    let [luma, colours @ ..] = &decoder.header().components[..] else { return false };
    let is_finer = |colour: &ComponentInfo| {
        colour.horizontal_sampling > luma.horizontal_sampling || colour.vertical_sampling > luma.vertical_sampling
    };
    decoder.jpeg_color_space() == ColorSpace::YCbCr && colours.iter().any(is_finer)
}

/// The picture in grey or RGB.
pub fn decode(mut file: Vec<u8>, reading: Reading) -> Result<Picture, Problem> {
    if reading.recovers {
        // A progressive file that is cut short can only be read if it has an end.
        file.reserve_exact(END_OF_IMAGE.len());
        file.extend(END_OF_IMAGE);
    }
    // The limit on pixels is checked below.
    let limits =
        DecodeLimits { max_width: usize::MAX, max_height: usize::MAX, max_pixels: u64::MAX, ..Default::default() };
    let mut decoder = Decoder::new_with_limits(&file, limits).map_err(unreadable)?;
    check_size(decoder.header().width.into(), decoder.header().height.into())?;
    decoder.set_dct_method(if reading.is_accurate { DctMethod::IsLow } else { DctMethod::IsFast });
    decoder.set_lenient(reading.recovers);
    let decoded = if has_more_colour_than_brightness(&decoder) {
        decoder.decode_raw_with_warnings().map(|(raw, warnings)| (planes::join(&raw, reading.ratio as usize), warnings))
    } else {
        decode_whole(decoder, &reading)
    };
    let (picture, warnings) = decoded.map_err(unreadable)?;
    // Stray bytes between segments are common and harmless.
    let damage = warnings.iter().find(|warning| !matches!(warning, DecodeWarning::ExtraneousData { .. }));
    match damage.filter(|_| !reading.recovers) {
        None => Ok(picture),
        Some(DecodeWarning::TruncatedData { .. }) => Err(ENDS_TOO_SOON.into()),
        Some(_) => Err("is a damaged JPEG: its data cannot be decoded".into()),
    }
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

/// The picture is grey or RGB, and its sides fit 16 bits.
pub fn encode(picture: &Picture, settings: Settings) -> Result<Vec<u8>, Problem> {
    let format = if picture.channels == 1 { PixelFormat::Grayscale } else { PixelFormat::Rgb };
    // JFIF's codes for dots per centimetre and per inch.
    let unit = if settings.per_centimetre { 2 } else { 1 };
    let mut encoder = Encoder::new(&picture.pixels, picture.width, picture.height, format)
        .quality(settings.quality)
        .force_baseline(true)
        .progressive(settings.progressive)
        .optimize_huffman(settings.optimizes_size)
        .subsampling(if settings.halves_chroma && picture.channels == 3 {
            Subsampling::S420
        } else {
            Subsampling::S444
        })
        .density(unit, settings.density.0, settings.density.1);
    if !settings.xmp.is_empty() {
        encoder = encoder.xmp_data(&settings.xmp);
    }
    encoder.encode().map_err(|error| format!("cannot be written as a JPEG: {error}"))
}
