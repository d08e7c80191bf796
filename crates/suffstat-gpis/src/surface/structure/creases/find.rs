//! Finding creases among contacts, and deciding whether to believe them.

use std::sync::Arc;

use suffstat_numeric::{parallel, upper_median};

use super::{
    Creased,
    blend::Joins,
    join::Joiner,
    scale::Graph,
    segment::{Segmentation, labels},
    sheet::{Prediction, SheetPrior, Trend},
};
use crate::{Error, neighbours::Neighbours, surface::structure::Evidence};

/// The smooth field predicts a contact from so many others: more than a sheet has, to favour it.
const PREDICTORS: usize = 32;
/// The sheets must predict held-out contacts better than the smooth field by so many standard errors.
const DENSITY_SIGNIFICANCE: f64 = 3.5;
/// Contacts were sorted by that density, which flatters it. So they must also lie nearer, by so many.
const ERROR_SIGNIFICANCE: f64 = 1.0;
/// The std of a normal law over its median size.
const STD_PER_MEDIAN: f64 = 1.48;
/// However exact the contacts, a sheet is known beyond them only to this share of a join's radius.
const LEAST_DEVIATION: f64 = 0.004;

impl<const D: usize> Creased<D> {
    pub(in crate::surface::structure) fn find(
        evidence: &Evidence<'_, D>,
    ) -> Result<Option<Self>, Error> {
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
        .max(LEAST_DEVIATION * radius);
        let free = evidence.smooth.free_space.path_points(&evidence.smooth.domain, deviation);
        let joiner = Joiner {
            graph: &graph,
            sheets: &sheets,
            labels: labels(&groups, smooth.len()),
            free: &free,
            free_tree: Neighbours::new(&free),
            deviation,
        };
        let joins = parallel::tabulate(smooth.len(), |contact| joiner.join(contact));
        // Where the sheets could not be joined, they gain nothing.
        for (prediction, join) in predictions.iter_mut().zip(&joins) {
            prediction.take_if(|_| join.terms.is_empty());
        }
        let unexplained =
            predictions.iter().filter(|one| one.is_none()).count() as f64 / smooth.len() as f64;
        let has_crease = joins.iter().any(|join| join.terms.iter().flatten().nth(1).is_some());
        Ok((has_crease && is_better(&predictions, &smooth)).then(|| Self {
            sheets,
            joins: Arc::new(Joins::new(joins)),
            unexplained,
        }))
    }
}

/// Of each contact by the others, under the smooth prior.
fn smooth_predictions<const D: usize>(
    evidence: &Evidence<'_, D>,
    graph: &Graph<'_, D>,
) -> Option<Vec<Prediction>> {
    let smooth = SheetPrior { trend: Trend::ZERO, prior: *evidence.smooth.engine.prior() };
    let all: Vec<_> = (0..graph.contacts.len()).collect();
    parallel::map(&all, |&contact| smooth.predict(graph, &all, PREDICTORS, contact))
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
    is_significant(|one| one.log_density, DENSITY_SIGNIFICANCE)
        && is_significant(|one| -one.error, ERROR_SIGNIFICANCE)
}
