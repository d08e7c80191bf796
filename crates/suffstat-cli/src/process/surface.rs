//! `suffstat surface`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use suffstat::{
    Budget,
    gpis::{Contact, Contour, Mesh, Surface, SurfaceBuilder, Touch},
    info::{Cost, Model},
};
use suffstat_io::{Column, Outputs, Points};

use super::{
    kernel_flags::KernelFlags,
    observations::{Observations, PointFlags},
    shape::{Drawing, Shape, Tracing},
    surface_query::SurfaceFile,
};
use crate::{
    flags::{self, Usage},
    progress,
    report::{self, Report, count, figure},
    solver::{Method, SearchFlags},
};

/// Fit a curve or surface, with its uncertainty, to 2-D or 3-D contacts
#[derive(Args)]
#[command(
    after_help = "Example:\n  suffstat surface touches.csv --keep 100 -o mesh.ply --save model.json --plot mesh.png"
)]
pub(crate) struct SurfaceCommand {
    #[command(flatten)]
    points: PointFlags,
    /// Keep only this many contacts, this share of them, or as many as are worth ln n nats each [default: all]
    #[arg(long, group = "budget", value_name = "N|P%|auto", value_parser = flags::keep, help_heading = "Budget")]
    keep: Option<Budget>,
    /// Keep as few contacts as can be found within this loss
    #[arg(long, group = "budget", value_name = "NATS", value_parser = flags::non_negative, help_heading = "Budget")]
    #[arg(allow_negative_numbers = true)]
    max_loss: Option<f64>,
    /// The solver that chooses the contacts
    #[arg(long, value_enum, default_value_t, help_heading = "Search")]
    method: Method,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    kernel: KernelFlags,
    /// The standard deviation of each component of a unit normal
    #[arg(long, value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    normal_noise: Option<f64>,
    /// Report the N most informative places to touch next
    #[arg(long, value_name = "N", help_heading = "Output")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=Surface::<3>::MAX_SUGGESTIONS as i64))]
    suggest: Option<u16>,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct OutputFlags {
    /// The mesh (.ply, .obj, .stl) or the contours (.csv, .svg); may be repeated
    #[arg(short, long, value_name = "FILE", value_parser = flags::file(&["ply", "obj", "stl", "csv", "svg"]))]
    output: Vec<PathBuf>,
    /// Cells along the data's longest side [default: follows the spacing of the points]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    resolution: Option<u32>,
    /// Leave out surface whose standard deviation is above this
    #[arg(long, value_name = "S", value_parser = flags::positive, allow_negative_numbers = true)]
    max_std: Option<f64>,
    /// Keep the surface that a one-sided 3-D scan only suggests, far from its points
    #[arg(long)]
    whole: bool,
    /// Save the model, for `suffstat query` (.json)
    #[arg(long, value_name = "FILE", value_parser = flags::file(&["json"]))]
    save: Option<PathBuf>,
    /// Write the kept contacts, each with its data row in the input (.csv)
    #[arg(long, value_name = "FILE", value_parser = flags::file(&["csv"]))]
    save_kept: Option<PathBuf>,
    /// Draw the surface, coloured by its uncertainty (.png or .svg)
    #[arg(long, value_name = "FILE", value_parser = flags::file(flags::PLOT_EXTENSIONS))]
    plot: Option<PathBuf>,
}

impl OutputFlags {
    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.output
            .iter()
            .chain(&self.save)
            .chain(&self.save_kept)
            .chain(&self.plot)
            .map(PathBuf::as_path)
    }
}

/// A surface, and which of the observations it was given.
struct Fitted<const D: usize> {
    surface: Surface<D>,
    kept: Vec<usize>,
    loss: Cost,
    log_evidence: f64,
}

impl SurfaceCommand {
    pub(crate) fn run(&self) -> Result<Report> {
        Outputs::check(self.output.paths(), self.points.paths())?;
        let points = self.points.read()?;
        match points.dimension {
            2 => self.run_in::<2, Vec<Contour>>(&points),
            _ => self.run_in::<3, Mesh>(&points),
        }
    }

    fn run_in<const D: usize, S: Shape<D>>(&self, points: &Points) -> Result<Report> {
        if let Some(path) = self
            .output
            .output
            .iter()
            .find(|path| !S::EXTENSIONS.contains(&&*flags::extension(path)))
        {
            bail!(Usage(format!(
                "{}: the points are {D}-D, so the output must be .{}",
                path.display(),
                S::EXTENSIONS.join(" or .")
            )));
        }
        let name = self.points.input.display().to_string();
        let observations = self.points.observations::<D>(points)?;
        let fitted = self.fit(&observations).context(name.clone())?;
        let OutputFlags { resolution, max_std, whole, .. } = self.output;
        let tracing =
            Tracing { resolution: resolution.map(|cells| cells as usize), max_std, whole };
        let shape = S::trace(&fitted.surface, tracing).context(name.clone())?;
        if shape.vertex_count() == 0 {
            report::note(
                "there is no surface to draw: the level is never crossed near the points, or --max-std left nothing",
            );
        }

        let touches = fitted.surface.suggest(self.suggest.map_or(0, usize::from))?;
        if self.suggest.is_some_and(|asked| touches.len() < asked.into()) {
            report::note(format!("the surface has room for only {} suggestions", touches.len()));
        }
        let suggestions: Vec<_> = touches.iter().map(|touch| touch.point).collect();

        let kept: Vec<Contact<D>> =
            fitted.kept.iter().map(|&sample| observations.contacts[sample]).collect();
        let share = format!("{} of {} points", count(kept.len()), count(points.rows.len()));
        let lost = format!(
            "{} nats ({})",
            figure(fitted.loss.value),
            if fitted.loss.is_exact() { "exact" } else { "approximate" }
        );
        let drawing = Drawing {
            title: format!("{}: a surface from {share}", report::file_name(&self.points.input)),
            subtitle: match kept.len() < observations.contacts.len() {
                true => format!(
                    "Lost {lost} against all {} contacts.",
                    count(observations.contacts.len())
                ),
                false => format!(
                    "Noise {}, length scale {}.",
                    figure(fitted.surface.parameters().noise_std),
                    figure(fitted.surface.parameters().length_scale)
                ),
            },
            surface: &fitted.surface,
            points,
            kept: &kept,
            suggestions: &suggestions,
        };
        let mut outputs = Outputs::new();
        self.output.output.iter().try_for_each(|path| shape.write(&mut outputs, path, &drawing))?;
        if let Some(path) = &self.output.plot {
            outputs.bytes(path, &shape.draw(&drawing, flags::plot_format(path))?)?;
        }
        if let Some(path) = &self.output.save {
            outputs.json(
                path,
                &SurfaceFile {
                    surface: fitted.surface.clone(),
                    coordinates: points.coordinate_names.clone(),
                },
            )?;
        }
        if let Some(path) = &self.output.save_kept {
            write_kept(
                &mut outputs,
                path,
                fitted.kept.iter().map(|&sample| observations.rows[sample]),
                &kept,
            )?;
        }
        outputs.commit()?;

        let mut report = Report::default();
        report
            .key("points", points.rows.len())
            .key("points_used", observations.contacts.len())
            .key("kept", kept.len());
        report
            .key("vertices", shape.vertex_count())
            .key("loss_nats", fitted.loss.value)
            .key("loss_exact", fitted.loss.is_exact());
        report.line("Kept", format!("{share} from {name}"));
        if kept.len() < observations.contacts.len() {
            report.line(
                "Lost",
                format!("{lost} against all {} contacts", count(observations.contacts.len())),
            );
        }
        report.line("Surface", shape.describe());
        describe_model(&mut report, &fitted);
        if self.suggest.is_some() {
            describe_touches(&mut report, &touches);
        }
        report.wrote(self.output.paths());
        Ok(report)
    }

    fn fit<const D: usize>(&self, observations: &Observations<D>) -> Result<Fitted<D>> {
        let mut builder =
            observations.builder().kernel(self.kernel.kernel.kind()).observer(progress::bar());
        type Setter<'a, const D: usize> = fn(SurfaceBuilder<'a, D>, f64) -> SurfaceBuilder<'a, D>;
        let settings: [(Option<f64>, Setter<D>); 5] = [
            (self.kernel.length_scale, |builder, value| builder.length_scale(value)),
            (self.kernel.signal_std, |builder, value| builder.signal_std(value)),
            (self.kernel.noise, |builder, value| builder.noise_std(value)),
            (self.normal_noise, |builder, value| builder.normal_noise_std(value)),
            (self.kernel.prior_mean, |builder, value| builder.prior_mean(value)),
        ];
        for (value, set) in settings {
            if let Some(value) = value {
                builder = set(builder, value);
            }
        }
        let surface = builder.fit()?;
        drop(builder);
        let (log_evidence, available) = (surface.log_evidence(), surface.sample_count());
        match self.keep.or(self.max_loss.map(Budget::MaxCost)) {
            Some(Budget::Count(asked)) if asked > available => {
                report::note(format!("there are only {available} contacts, so all are kept"))
            }
            Some(budget) => {
                let summary = match self.method {
                    Method::Prune => {
                        suffstat::select_contacts_with(&surface, &self.search.prune(budget))?
                    }
                    method => {
                        let solved =
                            self.search.solve(method, budget, &surface, || surface.search())?;
                        suffstat::score_contacts(&surface, solved.selection.kept())?
                    }
                };
                return Ok(Fitted {
                    surface: summary.surface().clone(),
                    kept: summary.kept().to_vec(),
                    loss: summary.loss(),
                    log_evidence,
                });
            }
            None => {}
        }
        Ok(Fitted { surface, kept: (0..available).collect(), loss: Cost::exact(0.0), log_evidence })
    }
}

fn describe_model<const D: usize>(report: &mut Report, fitted: &Fitted<D>) {
    let p = fitted.surface.parameters();
    report
        .key("kernel", p.kernel.to_string())
        .key("length_scale", p.length_scale)
        .key("signal_std", p.signal_std);
    report
        .key("noise", p.noise_std)
        .key("normal_noise", p.normal_noise_std)
        .key("prior_mean", p.prior_mean);
    report.key("log_evidence", fitted.log_evidence).key("patched", !fitted.surface.is_exact());
    let [length, signal, noise, normal, mean] =
        [p.length_scale, p.signal_std, p.noise_std, p.normal_noise_std, p.prior_mean].map(figure);
    report.line(
        "Model",
        format!("{}, length scale {length}, signal std {signal}, prior mean {mean}", p.kernel),
    );
    report.line(
        "",
        format!(
            "noise {noise}, normal noise {normal}, log evidence {}",
            figure(fitted.log_evidence)
        ),
    );
    if !fitted.surface.is_exact() {
        report.line(
            "",
            "patched: local processes are blended, so the field and the evidence are approximate",
        );
    }
}

fn describe_touches<const D: usize>(report: &mut Report, touches: &[Touch<D>]) {
    let object = |touch: &Touch<D>| {
        serde_json::json!({
            "point": touch.point[..],
            "approach": touch.approach[..],
            "std": touch.std,
            "information_nats": touch.information,
        })
    };
    report.key("suggestions", touches.iter().map(object).collect::<Vec<_>>());
    for (index, touch) in touches.iter().enumerate() {
        // A place is of use only to the precision of its std, however large its coordinates.
        let decimals = (1.0 - touch.std.log10().floor()).clamp(0.0, 12.0) as usize;
        report.line(
            if index == 0 { "Touch" } else { "" },
            format!(
                "{}. {:.decimals$?} heading {:.2?}, std {}, {} nats",
                index + 1,
                touch.point,
                touch.approach,
                figure(touch.std),
                figure(touch.information)
            ),
        );
    }
}

fn write_kept<const D: usize>(
    outputs: &mut Outputs,
    path: &Path,
    rows: impl Iterator<Item = usize>,
    kept: &[Contact<D>],
) -> Result<()> {
    let mut named = vec![("index", rows.map(|row| row as f64).collect::<Vec<_>>())];
    named.extend((0..D).map(|axis| {
        (["x", "y", "z"][axis], kept.iter().map(|contact| contact.point[axis]).collect())
    }));
    if kept.iter().any(|contact| contact.normal.is_some()) {
        let component = |axis: usize| {
            kept.iter()
                .map(|contact| contact.normal.map_or(f64::NAN, |normal| normal[axis]))
                .collect()
        };
        named.extend((0..D).map(|axis| (["nx", "ny", "nz"][axis], component(axis))));
    }
    Ok(outputs.csv(
        path,
        &named.iter().map(|(name, values)| Column::numbers(name, values)).collect::<Vec<_>>(),
    )?)
}
