//! An image's holes, filled by Laplace's equation from its values.

use suffstat_info::ModelError;

use super::through;
use crate::{
    data::{Couplings, Samples},
    numeric::Report,
};

/// Channel after channel, with a value everywhere.
pub(super) fn filled(
    image: &Samples,
    couplings: &Couplings,
    report: Report<'_>,
) -> Result<Vec<f64>, ModelError> {
    let of_group = |group: &Vec<usize>| {
        let own = image.only(group);
        let valid: Vec<usize> =
            (0..own.grid().sample_count()).filter(|&i| own.is_observed(i)).collect();
        if valid.len() == own.grid().sample_count() {
            return Ok(own.values().to_vec());
        }
        let given: Vec<f64> = own.values().iter().copied().filter(|x| !x.is_nan()).collect();
        through::values(couplings, &valid, &given, report)
    };
    Ok(image.ungrouped(image.groups().iter().map(of_group).collect::<Result<_, _>>()?))
}

/// The image with a *stand-in* wherever one band has a hole and another has a value. The bands share their
/// kept pixels, so each needs a value at all of those to be drawn through.
pub(super) fn with_stand_ins(
    image: &Samples,
    couplings: &Couplings,
    report: Report<'_>,
) -> Result<Samples, ModelError> {
    let (mut values, count) = (filled(image, couplings, report)?, image.grid().sample_count());
    for (own, band) in values.chunks_exact_mut(count).zip(image.channels()) {
        let is_whole = band.iter().all(|x| x.is_nan() || x.fract() == 0.0);
        for pixel in (0..count).filter(|&pixel| band[pixel].is_nan()) {
            // Their last digits would only take room.
            own[pixel] = match image.is_observed(pixel) {
                true if is_whole => own[pixel].round() + 0.0,
                true => Some(f64::from(own[pixel] as f32))
                    .filter(|x| x.is_finite())
                    .unwrap_or(own[pixel]),
                false => f64::NAN,
            };
        }
    }
    Ok(image.with_values(values))
}
