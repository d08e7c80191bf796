//! An image's values as a file holds them: pixel by pixel, rounded, in range, and with its holes marked.

use super::{
    Image,
    profile::{Alpha, TiffProfile},
};
use crate::Cause;

pub(crate) struct Pixels {
    /// With any alpha.
    pub(super) bands: usize,
    pub(super) values: Vec<f64>,
    /// The value that the file declares to mark a hole.
    pub(super) nodata: Option<f64>,
    pub(super) alpha: Option<Alpha>,
    /// Whether each pixel is shown, if the holes take a mask.
    pub(super) mask: Option<Vec<bool>>,
    /// How many values lay outside the depth's range.
    pub(crate) clipped: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Container {
    Png,
    Tiff,
}

impl Pixels {
    pub(crate) fn of(
        image: &Image,
        missing: Option<f64>,
        container: Container,
    ) -> Result<Self, Cause> {
        let Image {
            width, height, channel_count: channels, depth, ref values, ref profile, ..
        } = *image;
        let count = width.saturating_mul(height);
        let has_room = |alpha: Alpha| alpha.band < channels + usize::from(alpha.level.is_some());
        if !(1..=crate::MAX_VALUES).contains(&count)
            || !(1..usize::from(u16::MAX)).contains(&channels)
            || count * channels != values.len()
            || !profile.alpha.is_none_or(has_room)
        {
            return Err(Cause::unwritable(format_args!(
                "{} values do not make an image of {height}×{width}×{channels}",
                values.len()
            )));
        }
        let (lowest, highest) = depth.range().into_inner();
        let tiff = profile.tiff.as_ref().filter(|_| container == Container::Tiff);
        let has_holes = values.iter().any(|value| value.is_nan());
        let spelled = |own: &TiffProfile| own.nodata.as_ref()?.parse().ok();
        let declared = tiff.and_then(spelled).or(missing).or(image.nodata);
        // A marker that the depth cannot hold would turn holes into values.
        let marker = declared.map(|own| depth.round(own)).filter(|own| {
            !depth.is_whole() || declared == Some(*own) && depth.range().contains(own)
        });
        let needs_more = has_holes && marker.is_none() && profile.alpha.is_none();
        let has_mask = container == Container::Tiff
            && (profile.masked
                || needs_more && depth.is_whole() && (tiff.is_some() || !depth.is_photographic()));
        let added = Alpha { band: channels, level: Some(highest), premultiplied: false };
        let alpha =
            profile.alpha.or((needs_more && depth.is_whole() && !has_mask).then_some(added));
        let nodata = match tiff {
            Some(_) => declared,
            None => marker.or((needs_more && !depth.is_whole() && !has_mask).then_some(f64::NAN)),
        };

        let blank = marker.unwrap_or(if depth.is_whole() { 0.0 } else { f64::NAN });
        // The nearest value to `exact` that can be stored and is not the marker.
        let beside = |marker: f64, exact: f64| {
            depth.next(marker, marker == lowest || marker < highest && exact >= marker)
        };
        let (is_photograph, graded) =
            (profile.is_photograph(depth, channels), profile.alpha_channel());
        let (mut stored, mut clipped) = (Vec::with_capacity(count * (channels + 1)), 0);
        let mut mask = has_mask.then(Vec::new);
        for pixel in 0..count {
            let (start, exact) = (stored.len(), |channel: usize| values[channel * count + pixel]);
            for value in (0..channels).map(exact).map(|value| depth.round(value)) {
                clipped += usize::from(value < lowest || value > highest);
                stored.push(if value.is_nan() { blank } else { value.clamp(lowest, highest) });
            }
            let colours = || (0..channels).filter(|&channel| Some(channel) != graded);
            // In a photograph, only a pixel with the marker in every colour is a hole.
            for channel in colours().filter(|&channel| !exact(channel).is_nan()) {
                let is_marked = |other: usize| Some(stored[start + other]) == marker;
                if is_marked(channel) && (!is_photograph || colours().all(is_marked)) {
                    stored[start + channel] = beside(stored[start + channel], exact(channel));
                }
            }
            let is_hole = (0..channels).map(exact).all(f64::is_nan);
            if marker.is_none()
                && depth.is_whole()
                && !is_hole
                && (0..channels).map(exact).any(f64::is_nan)
            {
                let what = "an image of whole numbers whose bands differ in their holes, without a nodata value,";
                return Err(Cause::unsupported(
                    what,
                    "name a value that marks a hole, or write .npy",
                ));
            }
            mask.iter_mut().for_each(|mask| mask.push(!is_hole));
            match alpha {
                Some(Alpha { band, level: Some(level), .. }) => {
                    stored.insert(start + band, if is_hole { 0.0 } else { level });
                }
                Some(Alpha { band, .. }) if is_hole && (tiff.is_none() || marker.is_none()) => {
                    stored[start + band] = 0.0;
                }
                _ => {}
            }
        }
        Ok(Self { bands: stored.len() / count, values: stored, nodata, alpha, mask, clipped })
    }
}
