//! The points of an input that no sample of its surface stands for, by cause.

use suffstat::gpis::CloudNote;

use crate::report::{Report, count};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Discards {
    pub(super) no_return: usize,
    pub(super) mixed: usize,
    pub(super) stray: usize,
    pub(super) slip: usize,
    pub(super) merged: usize,
    pub(super) passed: usize,
    pub(super) moved: usize,
    pub(super) floor: usize,
}

impl Discards {
    pub(super) fn add(&mut self, note: CloudNote) {
        match note {
            CloudNote::RepeatsMerged { count } => self.merged += count,
            CloudNote::TraceBinned { points, cells } => self.merged += points - cells,
            CloudNote::StraysDropped { count } => self.stray += count,
            CloudNote::SlipsDropped { count } => self.slip += count,
            _ => {}
        }
    }

    /// With the number of contacts that stay as point obstacles.
    pub(super) fn describe(&self, report: &mut Report, unexplained: usize) {
        let mut causes = vec![
            ("passed", self.passed, "that later rays passed through"),
            ("moved", self.moved, "on surface that has since moved"),
            ("floor", self.floor, "on the floor or below it"),
            ("mixed", self.mixed, "mixed between the sides of an outline"),
            ("stray", self.stray, "far from any surface"),
            ("slip", self.slip, "off the trace's outline"),
            ("merged", self.merged, "merged into others"),
            ("no_return", self.no_return, "with no return"),
        ];
        causes.retain(|&(_, number, _)| number > 0);
        let numbers = causes.iter().map(|&(key, number, _)| (key.to_owned(), number.into()));
        report
            .key("discarded", serde_json::Map::from_iter(numbers))
            .key("unexplained", unexplained);
        if !causes.is_empty() {
            let words: Vec<_> = causes
                .iter()
                .map(|&(_, number, words)| format!("{} {words}", count(number)))
                .collect();
            report.line("Discarded", words.join("; "));
        }
        if unexplained > 0 {
            let number = count(unexplained);
            report.line(
                "Obstacles",
                format!("{number} contact(s) that the surface does not explain, kept as points"),
            );
        }
    }
}
