//! `select --plot-loss`, read back from the SVG by its own axes.

use crate::{
    folder::{Folder, Report, assert_close},
    scenes::wave,
};

const SAMPLES: usize = 60;
/// Positions are rounded to the SVG's units, which is about this share of an axis.
const READING_ERROR: f64 = 0.003;

/// A place on the plot, in the units of its axes.
#[derive(Clone, Copy, Debug)]
struct Place {
    count: f64,
    loss: f64,
}

struct Plot {
    subsets: Vec<Place>,
    lower_bound: Option<Vec<Place>>,
    /// The last dot drawn.
    chosen: Place,
}

fn elements<'a>(svg: &'a str, tag: &'a str) -> impl Iterator<Item = &'a str> {
    svg.split('<').filter_map(move |element| element.strip_prefix(tag))
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!(" {name}=\"")).unwrap().1.split_once('"').unwrap().0
}

fn position(element: &str, name: &str) -> f64 {
    attribute(element, name).parse().unwrap()
}

/// The last line drawn in the colour that the legend gives to `label`.
fn line_named<'a>(svg: &'a str, label: &str) -> Option<&'a str> {
    let (before, _) = svg.split_once(&format!(">\n{label}"))?;
    let colour = attribute(elements(before, "polyline").last()?, "stroke");
    elements(svg, "polyline").filter(|line| attribute(line, "stroke") == colour).last()
}

/// From a position to a value, by the first and the last of the numbers with this anchor.
fn axis(svg: &str, anchor: &str, along: &str, scale: fn(f64) -> f64) -> impl Fn(f64) -> f64 {
    let labels = elements(svg, "text").filter(|text| attribute(text, "text-anchor") == anchor);
    let tick = |text: &str| {
        Some([position(text, along), scale(text.split_once('>')?.1.trim().parse().ok()?)])
    };
    let ticks: Vec<_> = labels.filter_map(tick).collect();
    let [[start, low], .., [end, high]] = ticks[..] else { panic!("too few ticks: {ticks:?}") };
    move |at| low + (high - low) * (at - start) / (end - start)
}

impl Plot {
    fn read(svg: &str) -> Self {
        let (across, up) = (axis(svg, "middle", "x", f64::ln), axis(svg, "end", "y", |loss| loss));
        let place = |x, y| Place { count: across(x).exp(), loss: up(y) };
        let corner = |pair: &str| {
            let (x, y) = pair.split_once(',').unwrap();
            place(x.parse().unwrap(), y.parse().unwrap())
        };
        let places = |line| attribute(line, "points").split_whitespace().map(corner).collect();
        let dot = elements(svg, "circle").last().unwrap();
        Self {
            subsets: places(line_named(svg, "subsets").unwrap()),
            lower_bound: line_named(svg, "lower bound").map(places),
            chosen: place(position(dot, "cx"), position(dot, "cy")),
        }
    }

    fn loss_error(&self) -> f64 {
        READING_ERROR * self.subsets.iter().map(|place| place.loss).fold(0.0, f64::max)
    }
}

fn select(flags: &str) -> (Report, Plot) {
    let folder = Folder::new();
    folder.write_table("in.csv", &[("v", &wave(SAMPLES))]);
    let report = folder.run(&format!("select in.csv {flags} --plot-loss loss.svg"));
    (report, Plot::read(&folder.text("loss.svg")))
}

#[test]
fn the_chosen_subset_is_marked_at_its_count_and_loss() {
    for method in ["prune", "continuation", "direct"] {
        let (report, plot) = select(&format!("--keep 8 --method {method}"));
        assert_close(&[plot.chosen.count], &[8.0], 0.1);
        assert_close(&[plot.chosen.loss], &[report.number("loss_nats")], plot.loss_error());
    }
}

#[test]
fn the_curve_falls_to_nothing_with_every_sample_kept() {
    let (_, plot) = select("--keep 8");
    let (curve, error) = (&plot.subsets, plot.loss_error());
    assert!(curve.is_sorted_by(|a, b| a.count <= b.count && a.loss >= b.loss - error), "{curve:?}");
    let (first, last) = (curve[0], curve[curve.len() - 1]);
    assert!(first.count < 8.1 && first.loss >= plot.chosen.loss - error, "{first:?}");
    assert_close(&[last.count], &[SAMPLES as f64], 0.5);
    assert_close(&[last.loss], &[0.0], error);
}

#[test]
fn the_lower_bound_lies_under_the_best_subsets_found() {
    let (_, plot) = select("--keep 8 --method continuation");
    let bounds = plot.lower_bound.as_ref().unwrap();
    assert!(bounds.iter().any(|bound| bound.loss > plot.loss_error()));
    for bound in bounds {
        let (report, _) = select(&format!("--keep {}", bound.count.round()));
        assert!(bound.loss <= report.number("loss_nats") + plot.loss_error(), "{bound:?}");
    }
}
