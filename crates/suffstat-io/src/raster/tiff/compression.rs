//! The bytes of one strip or tile, unpacked and packed.

use std::io::{self, Read};

use tiff::encoder::compression::{CompressionAlgorithm, Packbits};
use tiff::tags::Tag;
use weezl::{BitOrder, LzwStatus};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use super::directories::Tags;
use super::malformed;
use crate::Cause;
use crate::raster::profile::Codec;

/// The size of a picture, strip or tile.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) bands: usize,
}

pub(super) enum Compression {
    Lossless(Codec),
    Jpeg {
        /// A JPEG stream of the tables that all chunks share; may be empty.
        tables: Vec<u8>,
        is_ycbcr: bool,
    },
}

impl Compression {
    pub(super) fn of(tags: &mut Tags, is_ycbcr: bool) -> Result<Self, Cause> {
        let name = match tags.number(Tag::Compression)?.unwrap_or(1) {
            1 => return Ok(Self::Lossless(Codec::None)),
            5 => return Ok(Self::Lossless(Codec::Lzw)),
            7 if tags.number(Tag::BitsPerSample)? == Some(8) => {
                return Ok(Self::Jpeg { tables: tags.bytes(Tag::JPEGTables)?, is_ycbcr });
            }
            8 | 32946 => return Ok(Self::Lossless(Codec::Deflate)),
            32773 => return Ok(Self::Lossless(Codec::PackBits)),
            50000 | 34926 => return Ok(Self::Lossless(Codec::Zstd)),
            2..=4 => "fax",
            6 | 7 => "old-style or 12-bit JPEG",
            34887 => "LERC",
            34925 => "LZMA",
            50001 => "WebP",
            _ => "this",
        };
        Err(Cause::unsupported(
            format!("a TIFF with {name} compression"),
            "save it with Deflate, LZW or ZSTD",
        ))
    }

    pub(super) fn takes_a_predictor(&self) -> bool {
        !matches!(self, Self::Lossless(Codec::None) | Self::Jpeg { .. })
    }

    /// A bound on the bytes that one stored byte stands for.
    pub(super) fn greatest_ratio(&self) -> u64 {
        match self {
            // A block of 4 bytes repeats one byte 128 Ki times.
            Self::Lossless(Codec::Zstd) => 1 << 15,
            // An LZW code stands for at most 4096 bytes, and the others pack less.
            _ => 1 << 12,
        }
    }

    /// The first `length` bytes of a chunk.
    pub(super) fn unpack(
        &self,
        packed: &[u8],
        chunk: Extent,
        length: usize,
    ) -> Result<Vec<u8>, Cause> {
        let first_of = |reader: &mut dyn Read| {
            let mut bytes = Vec::new();
            reader.take(length as u64).read_to_end(&mut bytes).map(|_| bytes).map_err(malformed)
        };
        let mut bytes = match self {
            Self::Lossless(Codec::None) => first_of(&mut &*packed)?,
            Self::Lossless(Codec::Lzw) => lzw(packed, length)?,
            Self::Lossless(Codec::Deflate) => {
                first_of(&mut flate2::bufread::ZlibDecoder::new(packed))?
            }
            Self::Lossless(Codec::PackBits) => pack_bits(packed, length),
            Self::Lossless(Codec::Zstd) => {
                first_of(&mut zstd::Decoder::with_buffer(packed).map_err(malformed)?)?
            }
            Self::Jpeg { tables, is_ycbcr } => jpeg(packed, tables, *is_ycbcr, chunk)?,
        };
        if bytes.len() < length {
            return Err(malformed("a strip or tile is cut short"));
        }
        bytes.truncate(length);
        Ok(bytes)
    }
}

impl Codec {
    /// The value of the `Compression` tag.
    pub(super) fn number(self) -> u16 {
        match self {
            Self::None => 1,
            Self::Lzw => 5,
            Self::Deflate => 8,
            Self::PackBits => 32773,
            Self::Zstd => 50000,
        }
    }

    /// libtiff applies one only under these.
    pub(super) fn takes_a_predictor(self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstd)
    }

    pub(super) fn pack(self, bytes: Vec<u8>, row_bytes: usize) -> io::Result<Vec<u8>> {
        let mut packed = Vec::new();
        match self {
            Self::None => packed = bytes,
            Self::Lzw => {
                let mut encoder = weezl::encode::Encoder::with_tiff_size_switch(BitOrder::Msb, 8);
                packed = encoder.encode(&bytes).map_err(io::Error::other)?;
            }
            Self::Deflate => {
                flate2::bufread::ZlibEncoder::new(&*bytes, Default::default())
                    .read_to_end(&mut packed)?;
            }
            Self::PackBits => {
                // No run may cross the end of a row.
                for row in bytes.chunks(row_bytes) {
                    Packbits.write_to(&mut packed, row)?;
                }
            }
            Self::Zstd => packed = zstd::encode_all(&*bytes, 9)?,
        }
        Ok(packed)
    }
}

/// Stops at `length`, since some writers leave out the end code.
fn lzw(mut packed: &[u8], length: usize) -> Result<Vec<u8>, Cause> {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8);
    let (mut bytes, mut filled) = (vec![0; length], 0);
    while filled < length {
        let step = decoder.decode_bytes(packed, &mut bytes[filled..]);
        (packed, filled) = (&packed[step.consumed_in..], filled + step.consumed_out);
        if filled < length && !matches!(step.status.map_err(malformed)?, LzwStatus::Ok) {
            break;
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}

/// TIFF 6.0, section 9.
fn pack_bits(mut packed: &[u8], length: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < length {
        packed = match packed {
            [128, rest @ ..] => rest,
            [header @ 129..=255, byte, rest @ ..] => {
                bytes.resize(bytes.len() + 257 - usize::from(*header), *byte);
                rest
            }
            [header @ 0..=127, rest @ ..] => {
                let (literal, rest) = rest.split_at(rest.len().min(usize::from(*header) + 1));
                bytes.extend_from_slice(literal);
                rest
            }
            _ => break,
        };
    }
    bytes
}

/// The TIFF's tags name the colours, whatever the stream suggests (Technical Note 2).
fn jpeg(packed: &[u8], tables: &[u8], is_ycbcr: bool, chunk: Extent) -> Result<Vec<u8>, Cause> {
    let stream = match (tables.strip_suffix(b"\xff\xd9"), packed.strip_prefix(b"\xff\xd8")) {
        (Some(tables), Some(scan)) => [tables, scan].concat(),
        _ => packed.to_vec(),
    };
    // A lone strip may be padded to whole blocks.
    let options = DecoderOptions::default()
        .set_max_width(chunk.width)
        .set_max_height(chunk.height.next_multiple_of(16));
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(stream), options);
    decoder.decode_headers().map_err(malformed)?;
    let fits = decoder.info().is_some_and(|info| {
        (usize::from(info.width), usize::from(info.components)) == (chunk.width, chunk.bands)
    });
    let Some(stored) = decoder.input_colorspace().filter(|_| fits) else {
        return Err(malformed("a JPEG strip or tile has another size than its tags say"));
    };
    decoder.set_options(options.jpeg_set_out_colorspace(if is_ycbcr {
        ColorSpace::RGB
    } else {
        stored
    }));
    decoder.decode().map_err(malformed)
}
