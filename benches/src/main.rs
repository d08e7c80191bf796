//! Times one library call for the scripts in `benches/peers`: a JSON request on standard input, a
//! JSON reply on standard output.

mod flops;
mod poses;

use std::{collections::BTreeMap, hint::black_box, io, num::NonZeroUsize, time::Instant};

use anyhow::Result;
use faer::{Accum, Mat, Par, linalg::matmul::matmul};
use serde::{Deserialize, Serialize};
use suffstat::{
    gpis::{KernelKind, Regression},
    info::{Draws, Model, kraskov_mutual_information},
    mrf::{DiscreteChain, GaussianField, Samples, StandardMisfit},
};

#[derive(Deserialize)]
struct Request {
    repeats: NonZeroUsize,
    job: Job,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Job {
    ProcessFit(Process),
    ProcessMean(Process),
    ProcessStd(Process),
    GaussianChain(Chain),
    DiscreteChain {
        #[serde(flatten)]
        chain: Chain,
        states: usize,
    },
    Kraskov {
        x: Vec<f64>,
        y: Vec<f64>,
        neighbours: usize,
    },
    Lattice {
        side: usize,
        values: Vec<f64>,
        weights: Vec<f64>,
    },
    Matmul {
        order: usize,
    },
    Locate(poses::Locating),
    DepthFrame(poses::Frame),
}

/// A Matérn 3/2 process in three dimensions, of unit variance about 0.
#[derive(Deserialize)]
struct Process {
    points: Vec<f64>,
    values: Vec<f64>,
    queries: Vec<f64>,
    length_scale: f64,
    noise_std: f64,
}

/// A random walk seen through noise.
#[derive(Deserialize)]
struct Chain {
    values: Vec<f64>,
    noise_std: f64,
    smoothness: f64,
}

#[derive(Serialize)]
struct Reply {
    /// The quickest of the repeats.
    seconds: f64,
    answer: BTreeMap<&'static str, Vec<f64>>,
}

impl Process {
    fn fit(&self) -> Result<Regression> {
        let builder = Regression::builder(3, &self.points, &self.values)
            .kernel(KernelKind::Matern32)
            .length_scale(self.length_scale);
        Ok(builder.signal_std(1.0).noise_std(self.noise_std).prior_mean(0.0).fit()?)
    }
}

impl Chain {
    fn field(&self) -> Result<GaussianField> {
        let samples = Samples::signal(self.values.clone())?;
        let builder = GaussianField::builder(&samples).noise_std(self.noise_std);
        Ok(builder.smoothness(self.smoothness).edge_sensitivity(0.0).build()?)
    }
}

impl Request {
    fn run(&self) -> Result<Reply> {
        match &self.job {
            Job::ProcessFit(process) => {
                self.time(|| Ok([("log_evidence", vec![process.fit()?.log_evidence()])]))
            }
            Job::ProcessMean(process) => {
                let model = process.fit()?;
                self.time(|| Ok([("mean", model.mean(&process.queries)?)]))
            }
            Job::ProcessStd(process) => {
                let model = process.fit()?;
                self.time(|| Ok([("std", model.std(&process.queries)?)]))
            }
            Job::GaussianChain(chain) => self.time(|| {
                let field = chain.field()?;
                let posterior = field.condition(&field.full_weights())?;
                Ok([("mean", posterior.mean()), ("std", posterior.std())])
            }),
            Job::DiscreteChain { chain, states } => self.time(|| {
                let chain = DiscreteChain::with_states(
                    &chain.field()?,
                    StandardMisfit::Quadratic,
                    *states,
                )?;
                let mean = chain.condition(&chain.full_weights())?.mean();
                Ok([("mean", mean), ("levels", chain.levels().to_vec())])
            }),
            Job::Kraskov { x, y, neighbours } => self.time(|| {
                let (x, y) = (Draws::scalars(x)?, Draws::scalars(y)?);
                Ok([("nats", vec![kraskov_mutual_information(&x, &y, *neighbours)?])])
            }),
            Job::Lattice { side, values, weights } => {
                let counted = flops::listen()?;
                let field = GaussianField::new(&Samples::image(*side, *side, 1, values.clone())?)?;
                // The first pass also finds the elimination order, which every later one shares.
                field.condition(weights)?;
                let flops = counted.latest()?;
                self.time(|| {
                    black_box(field.condition(weights)?);
                    Ok([("flops", vec![flops])])
                })
            }
            Job::Locate(job) => {
                let surface = job.surface()?;
                self.time(|| Ok([("pose", job.pose(&surface)?)]))
            }
            Job::DepthFrame(job) => {
                let timed = self.time(|| Ok([("clusters", vec![job.map()?.len() as f64])]))?;
                Ok(Reply { answer: [("distances", job.distances()?)].into(), ..timed })
            }
            Job::Matmul { order } => {
                let factor = Mat::from_fn(*order, *order, |i, j| ((i + 3 * j) as f64).sin());
                let mut product = factor.clone();
                self.time(|| {
                    matmul(&mut product, Accum::Replace, &factor, &factor, 1.0, Par::rayon(0));
                    Ok([("corner", vec![product[(0, 0)]])])
                })
            }
        }
    }

    fn time<const N: usize>(
        &self,
        mut call: impl FnMut() -> Result<[(&'static str, Vec<f64>); N]>,
    ) -> Result<Reply> {
        let mut reply = Reply { seconds: f64::INFINITY, answer: BTreeMap::new() };
        for _ in 0..self.repeats.get() {
            let start = Instant::now();
            let answer = call()?;
            reply.seconds = reply.seconds.min(start.elapsed().as_secs_f64());
            reply.answer = answer.into();
        }
        Ok(reply)
    }
}

fn main() -> Result<()> {
    let request: Request = serde_json::from_reader(io::stdin().lock())?;
    println!("{}", serde_json::to_string(&request.run()?)?);
    Ok(())
}
