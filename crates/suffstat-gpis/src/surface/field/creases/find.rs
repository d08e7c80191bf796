//! Finding creases among contacts, and deciding whether to believe them.

use std::sync::Arc;

use suffstat_geometry::{Neighbours, tuning::STD_PER_MEDIAN};
use suffstat_numeric::{parallel, upper_median};

use super::{
    Creased,
    blend::Joins,
    face::{Prediction, SheetPrior},
    join::{Joiner, stop_at_unfound_faces},
    scale::Graph,
    segment::{Segmentation, labels},
};
use crate::Error;
use crate::surface::{
    field::{interface::SmoothFit, trend::Trend},
    tuning::{ERROR_SIGNIFICANCE, JOIN_DEVIATION, OUTLIER, PREDICTORS},
};

impl<const D: usize> Creased<D> {
    /// They must clearly beat the smooth fit, and the `rival`: another form's summed held-out errors.
    pub(crate) fn find(evidence: &SmoothFit<'_, D>, rival: f64) -> Result<Option<Self>, Error> {
        let Some(graph) = Graph::new(evidence.contacts) else { return Ok(None) };
        let Some(smooth) = smooth_predictions(evidence, &graph) else { return Ok(None) };
        let Segmentation { scale, groups, mut predictions } =
            Segmentation::of(evidence, &graph, &smooth)?;
        if groups.len() < 2 || !is_better(&predictions, &smooth) {
            return Ok(None);
        }

        let fit = |_, members: &Vec<usize>| {
            SheetPrior::best(&graph, &scale, members)?.0.fit(graph.contacts, members.clone()).ok()
        };
        // A sheet is singular only under a noise that the smooth fit can bear and it cannot.
        let Some(sheets) = parallel::tasks(&groups, fit).into_iter().collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let radius =
            upper_median(graph.near.iter().filter_map(|near| Some(near.last()?.squared_distance)))
                .sqrt();
        let deviation = (STD_PER_MEDIAN
            * upper_median(predictions.iter().flatten().map(|one| one.error)))
        .max(JOIN_DEVIATION * radius);
        let free = evidence.free_space.path_points(deviation);
        let joiner = Joiner {
            graph: &graph,
            sheets: &sheets,
            labels: labels(&groups, smooth.len()),
            free: &free,
            free_tree: Neighbours::new(&free),
            deviation,
        };
        let mut joins = parallel::tabulate(smooth.len(), |contact| joiner.join(contact));
        stop_at_unfound_faces(&mut joins, &sheets, graph.contacts);
        // Where the sheets could not be joined, they gain nothing.
        for (prediction, join) in predictions.iter_mut().zip(&joins) {
            prediction.take_if(|_| join.terms.is_empty());
        }
        let unexplained =
            predictions.iter().filter(|one| one.is_none()).count() as f64 / smooth.len() as f64;
        let has_crease = joins.iter().any(|join| join.terms.iter().flatten().nth(1).is_some());
        let errors = predictions.iter().zip(&smooth).map(|(own, &rest)| own.unwrap_or(rest).error);
        let chance = OUTLIER * errors.clone().map(|error| error * error).sum::<f64>().sqrt();
        let is_best = is_better(&predictions, &smooth) && errors.sum::<f64>() + chance < rival;
        Ok((has_crease && is_best).then(|| Self {
            smooth: evidence.smooth.clone(),
            faces: sheets,
            joins: Arc::new(Joins::new(joins)),
            unexplained,
        }))
    }
}

/// Of each contact by the others, under the smooth prior. It is given more of them than a sheet is, to favour it.
fn smooth_predictions<const D: usize>(
    evidence: &SmoothFit<'_, D>,
    graph: &Graph<'_, D>,
) -> Option<Vec<Prediction>> {
    let smooth = SheetPrior { trend: Trend::ZERO, prior: *evidence.smooth.field.prior() };
    let all: Vec<_> = (0..graph.contacts.len()).collect();
    parallel::map(&all, |&contact| smooth.predict(graph, &all, 2 * PREDICTORS, contact))
        .into_iter()
        .collect()
}

/// By paired tests. A contact without a prediction from a sheet gains nothing.
fn is_better(sheets: &[Option<Prediction>], smooth: &[Prediction]) -> bool {
    let is_significant = |score: fn(&Prediction) -> f64, standard_errors: f64| {
        let gains = (sheets.iter().zip(smooth))
            .filter_map(|(sheet, smooth)| Some(score(sheet.as_ref()?) - score(smooth)));
        let (sum, squares) =
            (gains.clone().sum::<f64>(), gains.map(|gain| gain * gain).sum::<f64>());
        sum > standard_errors * (squares - sum * sum / smooth.len() as f64).max(0.0).sqrt()
    };
    is_significant(|one| one.log_density, OUTLIER)
        && is_significant(|one| -one.error, ERROR_SIGNIFICANCE)
}
