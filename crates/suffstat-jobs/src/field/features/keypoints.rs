//! An image's features, as the report, the table and the picture show them.

use std::sync::OnceLock;

use serde_json::json;
use suffstat::{
    info::Observer,
    mrf::{Keypoint, KeypointKind, Keypoints, Sketch},
};
use suffstat_io::Column;
use suffstat_plot::{Format, Mark, SketchFigure};

use crate::{
    error::Result,
    field::input::SampleInput,
    message::{Message, message},
    report::{Report, count, figure},
};

#[derive(Clone, Debug)]
pub(super) struct ImageFeatures {
    pub(super) input: SampleInput,
    keypoints: Keypoints,
    /// They cost many times what the keypoints do.
    edges: OnceLock<Vec<f64>>,
}

const KINDS: [&str; 3] = ["junction", "corner", "spot"];

/// Its place among the [`KINDS`].
fn kind(keypoint: &Keypoint) -> usize {
    match keypoint.kind {
        KeypointKind::Junction => 0,
        KeypointKind::Corner => 1,
        _ => 2,
    }
}

/// The row and the column, to a hundredth of a pixel.
fn place(keypoint: &Keypoint) -> [f64; 2] {
    [keypoint.row, keypoint.column].map(|place| (100.0 * place).round() / 100.0)
}

impl ImageFeatures {
    pub(super) fn new(
        input: &SampleInput,
        keep: Option<usize>,
        notes: &mut Vec<Message>,
        observer: &Observer,
    ) -> Result<Self> {
        let picture = input.picture()?;
        let input =
            SampleInput { samples: input.name.blame(picture.whole_pixels())?, ..input.clone() };
        if let partial @ 1.. = picture.observed_count() - input.samples.observed_count() {
            notes.push(message![format!(
                "{} pixel(s) lack a value in some band, and were passed over",
                count(partial)
            )]);
        }
        let keypoints = input.name.blame(Keypoints::find(&input.samples, keep, observer))?;
        if let defects @ 1.. = keypoints.defect_count() {
            notes.push(message![format!(
                "{} lone pixel(s) lie far off all their neighbours, and were taken for defects",
                count(defects)
            )]);
        }
        Ok(Self { input, keypoints, edges: OnceLock::new() })
    }

    pub(super) fn edges(&self, observer: &Observer) -> Result<&[f64]> {
        if let Some(edges) = self.edges.get() {
            return Ok(edges);
        }
        let edges = self.input.name.blame(Sketch::new(&self.input.samples, observer))?.edges();
        Ok(self.edges.get_or_init(|| edges))
    }

    pub(super) fn describe(&self, report: &mut Report) {
        let (found, scale) = (self.keypoints.found().iter(), self.keypoints.scale());
        let cells = |one: &Keypoint| json!({"row": place(one)[0], "col": place(one)[1], "kind": KINDS[kind(one)], "nats": one.nats});
        let line = |one: &Keypoint| {
            format!(
                "{} at row {:.1}, col {:.1}: {} nats",
                KINDS[kind(one)],
                one.row,
                one.column,
                figure(one.nats)
            )
        };
        super::list(report, &self.input, found.clone().map(cells).collect(), found.map(line));
        if scale > 1 {
            report.line(
                "Scale",
                format!(
                    "the image is blurred or noisy, so they were sought in blocks of {scale}×{scale} pixels"
                ),
            );
        }
        report.key("scale", scale);
    }

    pub(super) fn with_table(
        &self,
        write: &mut dyn FnMut(&[Column<'_>]) -> Result<()>,
    ) -> Result<()> {
        let found = || self.keypoints.found().iter();
        let [rows, columns] =
            [0, 1].map(|axis| found().map(|one| place(one)[axis]).collect::<Vec<_>>());
        let nats: Vec<f64> = found().map(|one| one.nats).collect();
        write(&[
            Column::numbers("row", &rows),
            Column::numbers("col", &columns),
            Column::text("kind", found().map(|one| KINDS[kind(one)])),
            Column::numbers("nats", &nats),
        ])
    }

    pub(super) fn plot(&self, format: Format) -> Result<Vec<u8>> {
        let found = self.keypoints.found();
        let mark = |one: &Keypoint| Mark { row: one.row, column: one.column, kind: kind(one) };
        let figure = SketchFigure {
            title: &super::title(&self.input, found.len()),
            width: self.input.samples.grid().width(),
            data: self.input.samples.values(),
            edges: self.edges(&Observer::default())?,
            kinds: KINDS,
            marks: &found.iter().map(mark).collect::<Vec<_>>(),
        };
        Ok(figure.render(format)?)
    }
}
