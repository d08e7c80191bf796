"""Regression on many rows, against GPBoost's Vecchia approximation."""

from collections.abc import Iterator

import gpboost
import numpy as np
from bench import Bench, Row, save_table
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

Floats = NDArray[np.float64]
SIDE, RANGE, NOISE_STD = 1024, 0.05, 0.1


def rough_field(points: Floats, rng: np.random.Generator) -> Floats:
    """A draw with about an exponential covariance, which is the peer's own model."""
    waves = 2 * np.pi * np.fft.fftfreq(SIDE, 1 / SIDE)
    amplitudes = (RANGE**-2 + waves[:, None] ** 2 + waves**2) ** -0.75
    field = np.fft.ifft2(amplitudes * np.fft.fft2(rng.normal(size=(SIDE, SIDE)))).real
    return np.asarray(map_coordinates(field / field.std(), points.T * SIDE, order=1, mode="grid-wrap"))


def fit_and_query(bench: Bench) -> Iterator[Row]:
    count, asked = bench.size((100_000, 10_000), (6000, 1000))
    rng = np.random.default_rng(6)
    points = rng.random((count + asked, 2))
    truth = rough_field(points, rng)
    values = rng.normal(truth[:count], NOISE_STD)

    def peer() -> Floats:
        model = gpboost.GPModel(
            gp_coords=points[:count], cov_function="exponential", gp_approx="vecchia", num_neighbors=20
        )
        model.fit(y=values - values.mean())
        answers = model.predict(gp_coords_pred=points[count:], predict_var=True)
        return np.asarray(values.mean() + answers["mu"])

    theirs = bench.best(peer, 1)
    save_table("points.csv", x=points[:count, 0], y=points[:count, 1], value=values)
    save_table("queries.csv", x=points[count:, 0], y=points[count:, 1])
    ours = bench.command("fit points.csv --value value -o model.json", 1).seconds
    ours += bench.command("query model.json queries.csv -o answers.csv", 1).seconds
    means = np.genfromtxt("answers.csv", delimiter=",", names=True)["mean"]
    ratio = float(np.linalg.norm(means - truth[count:]) / np.linalg.norm(theirs.answer - truth[count:]))
    job = f"`fit` {count:,}, choosing the model, and `query` {asked:,}"
    yield Row(job, "GPBoost", ours, theirs.seconds, f"{ratio:.3f} of its error", ratio < 1.02)
