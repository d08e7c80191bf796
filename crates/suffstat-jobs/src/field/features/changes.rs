//! A signal's features, as the report, the table and the picture show them.

use serde_json::{Map, json};
use suffstat::{
    info::Observer,
    mrf::{Change, ChangeKind, Segments},
};
use suffstat_io::{Column, Signal, TimeAxis};
use suffstat_plot::{Format, SignalChannel, SignalFigure, SignalSubject};

use crate::{
    error::Result,
    field::{input::SampleInput, log, time_axis},
    message::{Message, message},
    report::{Report, figure},
};

#[derive(Clone, Debug)]
pub(super) struct SignalFeatures {
    input: SampleInput,
    segments: Segments,
    keep: usize,
}

fn kind(change: &Change) -> &'static str {
    match change.kind {
        ChangeKind::Step => "step",
        ChangeKind::Kink => "kink",
        ChangeKind::Spread => "spread",
        _ => "spike",
    }
}

impl SignalFeatures {
    pub(super) fn new(
        input: &SampleInput,
        keep: Option<usize>,
        notes: &mut Vec<Message>,
        observer: &Observer,
    ) -> Result<Self> {
        let texts: Vec<_> = input.signal().into_iter().flat_map(log::text_names).collect();
        if !texts.is_empty() {
            notes.push(message![format!("{texts:?} are no measurements, and were passed over")]);
        }
        let segments = input.name.blame(Segments::find(&input.samples, observer))?;
        let keep = segments.changes().len().min(keep.unwrap_or(usize::MAX));
        Ok(Self { input: input.clone(), segments, keep })
    }

    fn signal(&self) -> &Signal {
        self.input.signal().expect("only a signal has changes")
    }

    fn changes(&self) -> impl Iterator<Item = &Change> {
        self.segments.changes()[..self.keep].iter()
    }

    fn index(&self, change: &Change) -> usize {
        self.signal().row_of_sample(change.sample).unwrap_or(change.sample)
    }

    fn time(&self, change: &Change) -> Option<String> {
        self.signal().time()?.text(change.sample).map(str::to_owned)
    }

    fn columns(&self, change: &Change) -> Vec<&str> {
        change
            .channels
            .iter()
            .map(|&channel| self.signal().channel_names()[channel].as_str())
            .collect()
    }

    pub(super) fn describe(&self, report: &mut Report) {
        let names = self.signal().channel_names();
        let cells = |change: &Change| {
            let mut cells =
                json!({"index": self.index(change), "kind": kind(change), "nats": change.nats});
            self.time(change).into_iter().for_each(|time| cells["time"] = time.into());
            cells["columns"] = self.columns(change).into();
            cells
        };
        let line = |change: &Change| {
            let place =
                self.time(change).unwrap_or_else(|| format!("index {}", self.index(change)));
            let within = if names.len() > 1 {
                format!(" in {}", self.columns(change).join(", "))
            } else {
                String::new()
            };
            format!("{} at {place}{within}: {} nats", kind(change), figure(change.nats))
        };
        super::list(
            report,
            &self.input,
            self.changes().map(cells).collect(),
            self.changes().map(line),
        );

        let mut seasons = Map::new();
        for (name, periods) in
            names.iter().zip(self.segments.periods()).filter(|(_, periods)| !periods.is_empty())
        {
            let listed: Vec<String> = periods.iter().map(|&period| figure(period)).collect();
            let label = if seasons.is_empty() { "Seasons" } else { "" };
            report.line(label, format!("{name} repeats every {} readings", listed.join(" and ")));
            seasons.insert(name.clone(), periods.clone().into());
        }
        report.key("seasons", seasons);
    }

    pub(super) fn with_table(
        &self,
        write: &mut dyn FnMut(&[Column<'_>]) -> Result<()>,
    ) -> Result<()> {
        let indices: Vec<f64> = self.changes().map(|change| self.index(change) as f64).collect();
        let nats: Vec<f64> = self.changes().map(|change| change.nats).collect();
        let times: Vec<String> = self.changes().filter_map(|change| self.time(change)).collect();
        let names: Vec<String> =
            self.changes().map(|change| self.columns(change).join(";")).collect();
        let mut columns = vec![
            Column::numbers("index", &indices),
            Column::text("kind", self.changes().map(kind)),
            Column::numbers("nats", &nats),
        ];
        columns.extend(
            self.signal().time().map(|_| Column::written("time", times.iter().map(String::as_str))),
        );
        columns.push(Column::text("columns", names.iter().map(String::as_str)));
        write(&columns)
    }

    pub(super) fn plot(&self, format: Format) -> Result<Vec<u8>> {
        let (signal, names) = (self.signal(), self.signal().channel_names());
        let ((times, ticks), length) = (time_axis::axis(signal), signal.sample_count());
        let mut marked = vec![Vec::new(); names.len()];
        for change in self.changes() {
            change.channels.iter().for_each(|&channel| marked[channel].push(change.sample));
        }
        // Only the first few are drawn, so those with a feature lead.
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&channel| {
            names.len() > SignalFigure::MOST_CHANNELS && marked[channel].is_empty()
        });
        let channel = |channel: usize| SignalChannel {
            name: &names[channel],
            data: &signal.values()[channel * length..][..length],
            kept_only: &self.segments.fitted()[channel * length..][..length],
            marked: Some(&marked[channel]),
            ..Default::default()
        };
        let figure = SignalFigure {
            title: &super::title(&self.input, self.keep),
            subtitle: "",
            time_label: signal.time().map_or("sample", TimeAxis::name),
            times: &times,
            channels: order.into_iter().map(channel).collect(),
            kept: &self.changes().map(|change| change.sample).collect::<Vec<_>>(),
            ticks: &ticks,
            subject: SignalSubject::Segments,
        };
        Ok(figure.render(format)?)
    }
}
