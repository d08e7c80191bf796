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
from ._tables import columns_of, is_frame, table, table_of

Kernel = Literal["se", "matern32", "matern52", "thin-plate", "linear"]


class Regression(Result):
    """A Gaussian process that predicts a value from coordinates. `fit` and `load` give one."""

    @property
    def indices(self) -> list[int] | None:
        """The rows of the input that it holds, or None if it was loaded."""
        kept: list[int] | None = self._native.kept()
        return kept

    def query(
        self,
        at: Data,
        *,
        interval: float = 0.95,
        threads: int | None = None,
        progress: Progress = False,
        **dialect: str,
    ) -> dict[str, Floats]:
        """The coordinates, and what is expected at each row of `at`.

        ``"mean"`` and ``"std"`` are those of the value without noise. A new reading scatters about it by
        ``"noise"``, and lies from ``"lower"`` to ``"upper"`` with the probability `interval`.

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
        """Draws the fit, and how well it predicts held-out rows. `path` saves it, as .png or .svg."""
        return Picture(self._native.plot(path))


def _joined(x: Data, extras: dict[str, Floats], dialect: dict[str, Any]) -> tuple[_native.Table, list[str]]:
    """A table of `x` with further columns, and what those are called in it."""
    if (is_dated(x) or holds_date_objects(x)) and not is_pandas(x):
        import pandas as pd

        x = pd.Series(x, name=getattr(x, "name", None) or "time")
    if any(column.shape != np.shape(x)[:1] for column in extras.values()):
        raise ValueError(
            f"`x` has the shape {np.shape(x)}, so `y` and any noises or weights need one number for each row"
        )
    if not is_pandas(x) and not is_frame(x):
        points = floats(x, "`x`")
        if points.ndim not in (1, 2):
            raise ValueError(f"`x` has the shape N or N×D, not {points.shape}")
        rows = np.column_stack([points, *extras.values()])
        if dialect["missing"] is not None:
            rows[np.isin(rows, dialect["missing"])] = np.nan
        return table(rows), [str(column) for column in range(rows.shape[1])][-len(extras) :]
    columns = columns_of(x if is_frame(x) else x.to_frame())
    for name, column in extras.items():
        while name.lower() in (str(label).lower() for label, _ in columns):
            name += "_"
        columns.append((name, column))
    return table_of(columns, dialect), [name for name, _ in columns[-len(extras) :]]


def _categories(x: Data, coords: list[str] | None) -> list[str]:
    """The columns of a DataFrame that are declared to be categories of numbers."""
    columns = columns_of(x) if is_pandas(x) else []
    return [
        str(label)
        for label, column in columns
        if str(column.dtype) == "category"
        and column.dtype.categories.dtype.kind in "iuf"
        and label is not None
        and (coords is None or str(label) in coords)
    ]


def fit(
    x: Data,
    y: Data | None = None,
    *,
    value: str | int | None = None,
    coords: Any = None,
    labels: Any = None,
    noise_column: str | int | None = None,
    weight_column: str | int | None = None,
    weights: Data | None = None,
    kernel: str | None = None,
    length_scale: float | None = None,
    length_scales: Sequence[float] | None = None,
    signal_std: float | None = None,
    noise: Data | None = None,
    prior_mean: float | None = None,
    prior_mean_std: float | None = None,
    period: float | None = None,
    neighbours: int | None = None,
    misfit: Literal["quadratic", "student"] | None = None,
    transform: Literal["none", "log"] | None = None,
    keep: int | str | None = None,
    max_loss: float | None = None,
    method: Literal["prune", "continuation", "direct"] | None = None,
    effort: Literal["fast", "normal", "max"] | None = None,
    seed: int = 0,
    missing: Data | None = None,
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
        Coordinates (N or N×D; dates, and labels in a frame) and a value for each row. A Series alone
        is fitted against its index. Rows with a NaN are skipped.
    value, coords, noise_column, weight_column
        Without `y`: the columns of the DataFrame, array or file `x`. By default all the other
        columns are coordinates, and so is a DataFrame's index if it holds dates.
    labels
        Columns of numbers that are labels. Text is, and so is a pandas category.
    weights
        With `y`: each row's noise variance is inversely proportional to its weight.
    kernel, length_scale, signal_std, noise, prior_mean, period
        The prior and the noise's standard deviation, which may be one for each row. Numbers are
        estimated unless given. A kernel may be a formula, such as ``"se+periodic*se"``; without one
        the evidence chooses it, and the `misfit`.
    length_scales
        One for each coordinate, in place of `length_scale`.
    prior_mean_std
        The standard error of `prior_mean`, as the report gives it. Without it, a given mean is exact.
    neighbours
        The nearest rows that each point is predicted from, up to 1,024. As many as there are rows make it
        exact, for up to 20,000. By default a series or up to 4,096 rows are exact.
    misfit
        ``"student"`` discounts wild values, which the report lists.
    transform
        ``"log"`` models the values' logarithms, and the numbers above are then on that scale. By default
        the evidence chooses.
    keep, max_loss, method, effort, seed
        Keep only the rows that carry the most information, and report the loss.
    missing, decimal, time_format, encoding
        How a table is written, as for `thin`.

    >>> import numpy as np, suffstat as ss
    >>> x = np.linspace(0, 6, 40)
    >>> model = ss.fit(x, np.sin(x), noise=0.01)
    >>> model.query([np.pi / 2])["mean"].round(2)
    array([1.])
    """
    given = dict(locals(), coords=names(coords))
    given |= {key: str(given[key]) for key in ("noise_column", "weight_column") if given[key] is not None}
    given["labels"] = sorted({*(names(labels) or []), *_categories(x, given["coords"])} - {str(value)})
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
    lists = {}
    if noise is not None and np.ndim(noise) > 0:
        extras["noise of each row"], given["noise"] = floats(noise, "`noise`"), None
        lists["noise_column"] = len(extras) - 1
    if weights is not None:
        extras["weight of each row"] = floats(weights, "`weights`")
        lists["weight_column"] = len(extras) - 1
    dialect: dict[str, Any] = {
        name: given[name] for name in ("missing", "decimal", "time_format", "encoding")
    }
    rows, added = _joined(x, extras, dialect) if extras else (table(x, **dialect), [])
    given |= {key: added[place] for key, place in lists.items()}
    with watched(given) as keywords:
        native = _native.fit(rows, str(value) if y is None else added[0], keywords)
    return Regression(native, native.report())
