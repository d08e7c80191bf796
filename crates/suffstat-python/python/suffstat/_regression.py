"""Gaussian-process regression."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from . import _native
from ._arrays import (
    Data,
    Floats,
    Path,
    floats,
    holds_date_objects,
    is_dated,
    is_pandas,
    is_path,
    names,
)
from ._notes import Progress, warn, watched
from ._results import Picture, Result
from ._tables import table

Kernel = Literal["se", "matern32", "matern52", "thin-plate", "linear"]


class Regression(Result):
    """A Gaussian process that predicts a value from coordinates. `fit` and `load` give one."""

    @property
    def indices(self) -> list[int] | None:
        """The rows of the input that it holds, or None if it was loaded."""
        kept: list[int] | None = self._native.kept()
        return kept

    def query(
        self, at: Data, *, threads: int | None = None, progress: Progress = False, **dialect: str
    ) -> dict[str, Floats]:
        """The coordinates, ``"mean"`` and ``"std"`` (without noise) at each row of `at`.

        Columns are matched by name, or else by position. Dates come back as days. `decimal`,
        `time_format` and `encoding` say how a file is written.
        """
        with watched(locals()) as keywords:
            return dict(self._native.query(table(at, **dialect), keywords))

    def draw(self, at: Data, count: int = 1, *, seed: int = 0) -> Floats:
        """Joint draws of the posterior at the rows of `at`, without noise: a row for each draw."""
        return np.asarray(self._native.draw(table(at), locals()))

    def save(self, path: Path) -> None:
        """Saves it as .json, which `load` and the command read."""
        self._native.save(path)

    def plot(self, path: Path | None = None) -> Picture:
        """Draws the fit, and how well it predicts each value left out. `path` saves it, as .png or .svg."""
        return Picture(self._native.plot(path))


def _joined(x: Data, extras: dict[str, Floats], dialect: dict[str, Any]) -> tuple[_native.Table, list[str]]:
    """A table of `x` with further columns, and what those are called in it."""
    if (is_dated(x) or holds_date_objects(x)) and not is_pandas(x):
        import pandas as pd

        x = pd.Series(x, name=getattr(x, "name", None) or "time")
    if any(column.shape != np.shape(x)[:1] for column in extras.values()):
        raise ValueError(
            f"`x` has the shape {np.shape(x)}, so `y` and any noises need one number for each row"
        )
    if not is_pandas(x):
        points = floats(x, "`x`")
        if points.ndim not in (1, 2):
            raise ValueError(f"`x` has the shape N or N×D, not {points.shape}")
        rows = np.column_stack([points, *extras.values()])
        return table(rows), [str(column) for column in range(rows.shape[1])][-len(extras) :]
    frame, added = (x.to_frame() if x.ndim == 1 else x).rename(columns=str), []
    for name, column in extras.items():
        while name.lower() in frame.columns.str.lower():
            name += "_"
        frame[name] = column
        added.append(name)
    return table(frame, **dialect), added


def fit(
    x: Data,
    y: Data | None = None,
    *,
    value: str | int | None = None,
    coords: Any = None,
    noise_column: str | int | None = None,
    kernel: str | None = None,
    length_scale: float | None = None,
    length_scales: Sequence[float] | None = None,
    signal_std: float | None = None,
    noise: Data | None = None,
    prior_mean: float | None = None,
    prior_mean_std: float | None = None,
    period: float | None = None,
    misfit: Literal["quadratic", "student"] | None = None,
    keep: int | str | None = None,
    max_loss: float | None = None,
    method: Literal["prune", "continuation", "direct"] | None = None,
    effort: Literal["fast", "normal", "max"] | None = None,
    seed: int = 0,
    decimal: Literal["point", "comma"] | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Regression:
    """Fits a Gaussian process to `y` as a function of `x`, or to one column of a table.

    Parameters
    ----------
    x, y
        Coordinates (N or N×D; dates too) and a value for each row. A Series alone is fitted against
        its index. Rows with a NaN are skipped.
    value, coords, noise_column
        Without `y`: the columns of the DataFrame, array or file `x`. By default all the other
        columns are coordinates, and so is a DataFrame's index if it holds dates.
    kernel, length_scale, signal_std, noise, prior_mean, period
        The prior and the noise's standard deviation, which may be one for each row. Numbers are
        estimated unless given. A kernel may be a formula, such as ``"se+periodic*se"``; without one
        the evidence chooses it, and the `misfit`.
    length_scales
        One for each coordinate, in place of `length_scale`.
    prior_mean_std
        The standard error of `prior_mean`, as the report gives it. Without it, a given mean is exact.
    misfit
        ``"student"`` discounts wild values, which the report lists.
    keep, max_loss, method, effort, seed
        Keep only the rows that carry the most information, and report the loss.
    decimal, time_format, encoding
        How a table is written, as for `thin`.

    >>> import numpy as np, suffstat as ss
    >>> x = np.linspace(0, 6, 40)
    >>> model = ss.fit(x, np.sin(x), noise=0.01)
    >>> model.query([np.pi / 2])["mean"].round(2)
    array([1.])
    """
    given = dict(
        locals(), coords=names(coords), noise_column=None if noise_column is None else str(noise_column)
    )
    if y is None and value is None and is_pandas(x) and x.ndim == 1:
        x, y = x.index, x
    if (y is None) == (value is None) or y is not None and is_path(x) or isinstance(y, str):
        raise ValueError("give either `x` and `y`, or a table and its column as `value=`")
    if y is not None and is_pandas(x) and is_pandas(y) and len(x) == len(y) and not x.index.equals(y.index):
        warn("`x` and `y` have different indexes; their rows were paired by position")
    if y is None and is_pandas(x) and is_dated(x.index):
        x = x.rename_axis(x.index.name or "time").reset_index()
    extras = {}
    if y is not None:
        values = floats(y, "`y`")
        extras[str(getattr(y, "name", None) or "value")] = (
            values[:, 0] if values.shape[1:] == (1,) else values
        )
    if noise is not None and np.ndim(noise) > 0:
        extras["noise of each row"] = floats(noise, "`noise`")
    dialect: dict[str, Any] = {name: given[name] for name in ("decimal", "time_format", "encoding")}
    rows, added = _joined(x, extras, dialect) if extras else (table(x, **dialect), [])
    if noise is not None and np.ndim(noise) > 0:
        given |= {"noise": None, "noise_column": added[-1]}
    with watched(given) as keywords:
        native = _native.fit(rows, str(value) if y is None else added[0], keywords)
    return Regression(native, native.report())
