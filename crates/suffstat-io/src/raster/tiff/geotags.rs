//! The tags that say where a GeoTIFF's pixels lie on the Earth.

use std::io::{Seek, Write};

use tiff::{
    TiffResult,
    encoder::{DirectoryEncoder, TiffKindStandard},
    tags::Tag,
};

use super::{
    directories::{Tags, tag},
    malformed,
};
use crate::{Cause, Georeference};

const RPC_COEFFICIENTS: u16 = 50844;

impl Georeference {
    pub(super) fn of(tags: &mut Tags) -> Result<Option<Self>, Cause> {
        let found = Self {
            pixel_scale: tags.doubles(Tag::ModelPixelScaleTag)?,
            tiepoints: tags.doubles(Tag::ModelTiepointTag)?,
            transformation: tags.doubles(Tag::ModelTransformationTag)?,
            rpc_coefficients: tags.doubles(tag(RPC_COEFFICIENTS))?,
            key_directory: tags
                .numbers(Tag::GeoKeyDirectoryTag)?
                .iter()
                .map(|&key| key as u16)
                .collect(),
            double_params: tags.doubles(Tag::GeoDoubleParamsTag)?,
            ascii_params: tags.text(Tag::GeoAsciiParamsTag)?,
        };
        if found.doubles().iter().any(|(_, values)| values.iter().any(|value| !value.is_finite())) {
            return Err(malformed("its georeferencing is not finite"));
        }
        Ok((found != Self::default()).then_some(found))
    }

    pub(super) fn write(
        &self,
        directory: &mut DirectoryEncoder<impl Write + Seek, TiffKindStandard>,
    ) -> TiffResult<()> {
        for (tag, values) in self.doubles().into_iter().filter(|(_, values)| !values.is_empty()) {
            directory.write_tag(tag, values)?;
        }
        if !self.key_directory.is_empty() {
            directory.write_tag(Tag::GeoKeyDirectoryTag, &*self.key_directory)?;
        }
        if !self.ascii_params.is_empty() {
            directory.write_tag(Tag::GeoAsciiParamsTag, &*self.ascii_params)?;
        }
        Ok(())
    }

    fn doubles(&self) -> [(Tag, &[f64]); 5] {
        [
            (Tag::ModelPixelScaleTag, &self.pixel_scale),
            (Tag::ModelTiepointTag, &self.tiepoints),
            (Tag::ModelTransformationTag, &self.transformation),
            (tag(RPC_COEFFICIENTS), &self.rpc_coefficients),
            (Tag::GeoDoubleParamsTag, &self.double_params),
        ]
    }
}
