//! A TIFF's directories: their tags, and which of them is the picture.

use std::collections::HashSet;
use std::io::Cursor;

use tiff::Directory;
use tiff::decoder::{Decoder, IfdDecoder, ifd::Value};
use tiff::tags::Tag;

use super::{malformed, unreadable, unsupported};
use crate::Cause;

/// Bits of `NewSubfileType`.
const REDUCED: u64 = 1;
pub(super) const MASK: u64 = 4;
/// The older `SubfileType` of an overview.
const OLD_REDUCED: u64 = 2;
const SUB_DIRECTORIES: u16 = 330;
/// The slices of an SGI volume.
const IMAGE_DEPTH: u16 = 32997;
/// One entry for each plane of a MetaMorph stack.
const METAMORPH_PLANES: u16 = 33629;

pub(super) struct TiffFile<'a> {
    decoder: Decoder<Cursor<&'a [u8]>>,
    length: u64,
}

/// The directories at full resolution.
pub(super) struct Pages {
    pub(super) picture: Directory,
    pub(super) mask: Option<Directory>,
}

/// The tags of one directory. A list or text that is absent is empty.
pub(super) struct Tags<'a> {
    decoder: IfdDecoder<'a>,
    file_length: u64,
}

impl<'a> TiffFile<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, Cause> {
        let decoder = Decoder::new(Cursor::new(bytes)).map_err(unreadable)?;
        Ok(Self { decoder, length: bytes.len() as u64 })
    }

    pub(super) fn tags<'b>(&'b mut self, directory: &'b Directory) -> Tags<'b> {
        Tags { decoder: self.decoder.read_directory_tags(directory), file_length: self.length }
    }

    /// Passes over overviews and thumbnails, and refuses a stack.
    pub(super) fn pages(&mut self) -> Result<Pages, Cause> {
        let stack = || Cause::unsupported("a TIFF of several pages", "save the one that you want");
        let (mut picture, mut overview, mut mask) = (None, None, None);
        let (mut next, mut seen) = (self.decoder.ifd_pointer(), HashSet::new());
        while let Some(pointer) = next {
            if !seen.insert(pointer.0) {
                return Err(malformed("its pages form a loop"));
            }
            let directory = self.decoder.read_directory(pointer).map_err(unreadable)?;
            next = directory.next();
            let mut tags = self.tags(&directory);
            let kind = tags.number(Tag::NewSubfileType)?.unwrap_or(0);
            if kind & REDUCED != 0 || tags.number(Tag::SubfileType)? == Some(OLD_REDUCED) {
                // A lone overview is a picture, unless it is the thumbnail of one filed below it.
                if kind & MASK == 0 && tags.count(tag(SUB_DIRECTORIES)) == 0 {
                    overview.get_or_insert(directory);
                }
            } else if kind & MASK != 0 {
                mask.get_or_insert(directory);
            } else if tags.describe_a_stack()? || picture.replace(directory).is_some() {
                return Err(stack());
            }
        }
        let picture =
            picture.or(overview).ok_or_else(|| unsupported("a TIFF without a main page"))?;
        Ok(Pages { picture, mask })
    }
}

/// A tag by its number, whether or not the `tiff` crate has a name for it.
pub(super) fn tag(number: u16) -> Tag {
    Tag::from_u16_exhaustive(number)
}

impl Tags<'_> {
    pub(super) fn number(&mut self, tag: Tag) -> Result<Option<u64>, Cause> {
        Ok(self.numbers(tag)?.first().copied())
    }

    pub(super) fn numbers(&mut self, tag: Tag) -> Result<Vec<u64>, Cause> {
        self.check_length(tag)?;
        Ok(self.decoder.find_tag_unsigned_vec(tag).map_err(unreadable)?.unwrap_or_default())
    }

    pub(super) fn doubles(&mut self, tag: Tag) -> Result<Vec<f64>, Cause> {
        match self.check_length(tag)? {
            0 => Ok(Vec::new()),
            _ => self.decoder.get_tag_f64_vec(tag).map_err(unreadable),
        }
    }

    pub(super) fn bytes(&mut self, tag: Tag) -> Result<Vec<u8>, Cause> {
        let mut bytes = vec![0; self.check_length(tag)?];
        self.decoder.find_tag_bytes(tag, &mut bytes, 0).map_err(unreadable)?;
        Ok(bytes)
    }

    /// With `?` for each byte beyond ASCII, which keeps GeoTIFF's offsets into the text.
    pub(super) fn text(&mut self, tag: Tag) -> Result<String, Cause> {
        let bytes = self.bytes(tag)?.into_iter().take_while(|&byte| byte != 0);
        Ok(bytes.map(|byte| if byte.is_ascii() { byte.into() } else { '?' }).collect())
    }

    /// As GDAL and others write texts, though TIFF allows only ASCII.
    pub(super) fn utf8(&mut self, tag: Tag) -> Result<String, Cause> {
        Ok(String::from_utf8_lossy(&self.bytes(tag)?).split('\0').next().unwrap_or_default().into())
    }

    pub(super) fn fraction(&mut self, tag: Tag) -> Option<[u32; 2]> {
        match (self.count(tag) == 1).then(|| self.decoder.get_tag(tag))? {
            Ok(Value::Rational(numerator, denominator)) => Some([numerator, denominator]),
            _ => None,
        }
    }

    fn count(&self, tag: Tag) -> u64 {
        self.decoder.find_entry(tag).map_or(0, |entry| entry.count())
    }

    fn check_length(&self, tag: Tag) -> Result<usize, Cause> {
        match self.count(tag) {
            count if count > self.file_length => Err(malformed("a tag is longer than the file")),
            count => Ok(count as usize),
        }
    }

    /// ImageJ, tifffile and others can write a whole stack behind one directory.
    fn describe_a_stack(&mut self) -> Result<bool, Cause> {
        let description = self.text(Tag::ImageDescription)?;
        let images = description.lines().find_map(|line| line.strip_prefix("images="));
        Ok(description.starts_with("ImageJ=") && images.is_some_and(|count| count.trim() != "1")
            || description.contains("\"truncated\": true")
            || self.count(tag(METAMORPH_PLANES)) > 1
            || self.number(tag(IMAGE_DEPTH))? > Some(1))
    }
}
