"""Mutual information, against scikit-learn."""

import numpy as np

from bench import Row


def kraskov(bench):
    """We estimate from ranks and the peer from values, so the two agree only within sampling error."""
    from sklearn.feature_selection import mutual_info_regression

    count = bench.size(100_000, 10_000)
    x, noise = np.random.default_rng(7).standard_normal((2, count))
    y, truth = 0.8 * x + 0.6 * noise, -np.log(0.6)
    theirs = bench.best(lambda: mutual_info_regression(x[:, None], y, n_neighbors=3, random_state=0)[0])
    ours = bench.library("kraskov", x=x, y=y, neighbours=3)
    nats = ours.answer["nats"][0]
    job = f"In process: Kraskov mutual information, {count:,} pairs"
    check = f"{nats:.4f} nats against {theirs.answer:.4f}; truth {truth:.4f}"
    agrees = max(abs(nats - theirs.answer), abs(nats - truth)) < 3 / np.sqrt(count)
    yield Row(job, "scikit-learn", ours.seconds, theirs.seconds, check, agrees)
