"""Gaussian-process regression, against scikit-learn."""

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from bench import Row, difference, save_table

LENGTH_SCALE, NOISE_STD = 0.3, 0.01


def problem(count, query_count):
    """Points in a cube, their values, and other points to predict at."""
    rng = np.random.default_rng(5)
    points = rng.random((count, 3))
    return points, np.cos(5 * points).prod(axis=1) + points[:, 0], rng.random((query_count, 3))


def peer_fit(points, values):
    model = GaussianProcessRegressor(Matern(LENGTH_SCALE, nu=1.5), alpha=NOISE_STD**2, optimizer=None)
    return model.fit(points, values)


def fit_and_query(bench):
    points, values, queries = problem(*bench.size((4000, 10_000), (500, 1000)))
    theirs = bench.best(lambda: peer_fit(points, values).predict(queries, return_std=True))
    save_table("points.csv", **dict(zip("xyz", points.T)), value=values)
    save_table("queries.csv", **dict(zip("xyz", queries.T)))
    fixed = f"--kernel matern32 --length-scale {LENGTH_SCALE} --signal-std 1 --noise {NOISE_STD} --prior-mean 0"
    fit = bench.command(f"fit points.csv --value value {fixed} -o model.json")
    query = bench.command("query model.json queries.csv -o answers.csv")
    answers = np.genfromtxt("answers.csv", delimiter=",", names=True)
    gap = max(difference(answers["mean"], theirs.answer[0]), difference(answers["std"], theirs.answer[1]))
    job, check = f"`fit` {len(points):,} and `query` {len(queries):,} with std", f"mean and std differ by {gap:.0e}"
    yield Row(job, "scikit-learn", fit.seconds + query.seconds, theirs.seconds, check, gap < 1e-7)


def mean(bench):
    points, values, queries = problem(*bench.size((4000, 20_000), (500, 2000)))
    model = peer_fit(points, values)
    theirs = bench.best(lambda: model.predict(queries))
    ours = bench.library(
        "process_mean", points=points, values=values, queries=queries, length_scale=LENGTH_SCALE, noise_std=NOISE_STD
    )
    gap = difference(ours.answer["mean"], theirs.answer)
    job = f"In process: GP mean at {len(queries):,} queries from {len(points):,} points"
    yield Row(job, "scikit-learn", ours.seconds, theirs.seconds, f"means differ by {gap:.0e}", gap < 1e-7)
