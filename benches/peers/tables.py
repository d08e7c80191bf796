"""A forecast against exponential smoothing, and a placement against QR pivoting. The data are simulated."""

import warnings
from collections.abc import Iterator

import numpy as np
from bench import Bench, Row, save_table
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def forecast(bench: Bench) -> Iterator[Row]:
    """A wandering level with a season. The peer is told the season, and takes the best of four models."""
    import pandas as pd
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    count, ahead, season, rng = bench.size(480, 120), 24, 12, np.random.default_rng(10)
    times = np.arange(count + ahead, dtype=float)
    level = 100 + 0.1 * times + rng.normal(0, 0.3, times.size).cumsum()
    values = rng.normal(level + 8 * np.sin(2 * np.pi * times / season), 1)

    def peer() -> Floats:
        past = pd.Series(values[:count])
        with warnings.catch_warnings(action="ignore"):
            models = [
                ETSModel(past, kind, trend, seasonal=kind, seasonal_periods=season).fit(disp=0)
                for kind in ("add", "mul")
                for trend in (None, "add")
            ]
        return np.asarray(min(models, key=lambda model: model.aicc).forecast(ahead))

    theirs = bench.best(peer)
    save_table("past.csv", time=times[:count], value=values[:count])
    save_table("future.csv", time=times[count:])
    ours = bench.command("fit past.csv --value value -o model.json").seconds
    ours += bench.command("query model.json future.csv -o answers.csv").seconds
    means = np.genfromtxt("answers.csv", delimiter=",", names=True)["mean"]
    share = float(np.linalg.norm(means - values[count:]) / np.linalg.norm(theirs.answer - values[count:]))
    job, peer_name = (
        f"Forecast from {count} months, choosing the model",
        "Exponential smoothing (statsmodels)",
    )
    yield Row(job, peer_name, ours, theirs.seconds, f"{share:.2f} of its error", share < 1.5)


def placement(bench: Bench) -> Iterator[Row]:
    """Both choices are judged by least squares from the history, on later readings."""
    from scipy.linalg import qr

    (rows, candidates), count, rng = bench.size((2000, 400), (300, 50)), 20, np.random.default_rng(11)
    places = rng.random((candidates, 2))
    covariance = np.exp(-np.linalg.norm(places[:, None] - places, axis=2) / 0.3)
    past, later = rng.multivariate_normal(np.zeros(candidates), covariance, (2, rows))
    names = [f"s{number}" for number in range(candidates)]
    save_table("past.csv", **dict(zip(names, past.T, strict=True)))

    def peer() -> NDArray[np.intp]:
        modes = np.linalg.svd(past - past.mean(axis=0), full_matrices=False)[2][:count]
        return np.asarray(qr(modes, pivoting=True)[2][:count])

    def error(chosen: NDArray[np.intp]) -> float:
        return float(np.linalg.norm(later[:, chosen] @ np.linalg.lstsq(past[:, chosen], past)[0] - later))

    theirs, ours = bench.best(peer), bench.command(f"place past.csv --keep {count}")
    share = error(np.array([names.index(name) for name in ours.answer["sensors"]])) / error(theirs.answer)
    job = f"Place {count} of {candidates} sensors, from {rows:,} readings"
    yield Row(
        job, "QR pivoting (SciPy)", ours.seconds, theirs.seconds, f"{share:.2f} of its error", share < 1.01
    )
