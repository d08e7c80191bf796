"""Keeping a few samples of a signal or an image, and restoring them."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Data, Floats, Path, floats, is_path
from ._frames import Skeleton, stored_skeleton
from ._notes import Progress, watched
from ._results import Picture, Result
from ._samples import per_column, read_guide, run
from ._tables import times


class Kept(Result):
    """Kept samples, which restore a signal or an image. `thin`, `select`, `score` and `load` give one."""

    scores: Floats | None = None
    """One number for each sample, if `select` was asked for them."""

    _selection: _native.Selection | None = None
    _skeleton: Skeleton | None = None
    _guide: Data | None = None
    _is_from_file = True

    @property
    def indices(self) -> NDArray[np.int64]:
        """The kept rows, ascending. An image's are flat: ``row * width + column``."""
        return np.asarray(self._native.indices())

    @property
    def values(self) -> Floats:
        """The stored value at each of `indices`, with a second axis for several channels.

        It is NaN where a channel has a hole, or keeps no value.
        """
        return np.asarray(self._native.values())

    @property
    def coordinates(self) -> Floats | None:
        """For an image, the x and y of each of `indices`, as N×2.

        They are map coordinates if its file had any, and otherwise the column and the row from the bottom.
        """
        places = self._native.coordinates()
        return None if places is None else np.asarray(places)

    def __len__(self) -> int:
        return len(self.indices)

    def restore(
        self,
        output: Path | None = None,
        *,
        std: bool = False,
        at: Data | None = None,
        fill_holes: bool = False,
        guide: Data | None = None,
        threads: int | None = None,
        progress: Progress = False,
        **dialect: str,
    ) -> Any:
        """The signal or image from the kept samples alone, in the input's shape.

        A pandas, polars or Arrow input comes back as such, with its times, text and names. So does a
        file, in pandas if that is installed. With `std`, the result is a pair: the values, and an
        estimate of their error. Holes stay NaN unless `fill_holes` is set. `output` also saves the
        values, as .csv, .parquet, .npy, .png or .tif. A loaded file needs the `guide` that it was made
        with. With `at`, the result is a mapping with each channel of a signal, and its ``NAME_std``, at
        those times; `decimal`, `time_format` and `encoding` say how they are written.

        >>> import suffstat as ss
        >>> ss.thin([0, 1, 2, 3, 2, 1], keep=3).restore().round(6)
        array([0., 1., 2., 3., 2., 1.])
        """
        if at is not None:
            with watched(locals()) as keywords:
                return dict(self._native.restore_at(times(at, dialect), keywords))
        if dialect:
            raise TypeError(f"{list(dialect)} are no options of `restore` without `at`")
        guide = read_guide(self._guide if guide is None else guide)
        with watched(locals()) as keywords:
            restored = self._native.restore(keywords)
        if output is not None:
            restored.save(output)
        skeleton = stored_skeleton(restored) if self._is_from_file else self._skeleton
        values, errors = skeleton.with_values(restored) if skeleton else restored.values(), restored.std()
        if errors is None:
            return values
        return values, skeleton.with_figures(errors) if skeleton else errors

    def save(self, path: Path) -> None:
        """Saves them as .suff (compact) or .json, to restore from, or their rows as .csv or .parquet.

        A height map's triangles are also saved as a mesh, .ply, .obj or .stl: in map coordinates, and
        with its holes cut out.
        """
        self._native.save(path)

    def plot(self, path: Path | None = None) -> Picture:
        """Draws the data, the kept samples and what they restore. `path` saves it, as .png or .svg."""
        return Picture(self._with_data().plot(path))

    def plot_loss(self, path: Path | None = None) -> Picture:
        """Draws the loss against the number of samples that `select` kept."""
        return Picture(self._with_data().plot_loss(path))

    def _with_data(self) -> _native.Selection:
        if self._selection is None:
            raise ValueError("loaded or unpickled samples lack the data; plot `score(data, kept)`")
        return self._selection

    def __repr__(self) -> str:
        return self._summary or f"<suffstat.Kept: {len(self):,} samples>"

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_selection": None}


def _choose(
    job: Callable[[_native.Samples, dict[str, Any]], _native.Selection], given: dict[str, Any]
) -> Kept:
    selection, skeleton = run(job, given)
    selection.warn()
    kept = Kept(selection.kept(), selection.report)
    kept.scores, kept._selection, kept._skeleton = selection.scores(), selection, skeleton
    kept._is_from_file = is_path(given["data"])
    kept._guide = given["guide"]
    return kept


def _positions(kept: Kept | Data) -> Any:
    if isinstance(kept, Kept):
        return kept._native
    if is_path(kept):
        return kept
    indices = floats(np.flatnonzero(kept) if np.asarray(kept).dtype == bool else kept, "`kept`")
    if indices.ndim != 1 or not ((indices >= 0) & (indices == np.round(indices))).all():
        raise ValueError("`kept` must be a mask, or a flat list of whole numbers from 0")
    return indices


def thin(
    data: Data,
    keep: int | str | None = None,
    *,
    max_rmse: float | None = None,
    max_error: Data | None = None,
    keep_extremes: bool = False,
    weight: Literal["samples", "time"] = "samples",
    period: Data | None = None,
    interpolate: Literal["laplace", "triangles"] | None = None,
    seamless: bool = False,
    refit_values: bool = False,
    guide: Data | None = None,
    effort: Literal["fast", "normal", "max"] = "normal",
    seed: int = 0,
    column: Any = None,
    time: Any = None,
    missing: Data | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
    decimal: Literal["point", "comma"] | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Kept:
    """Keeps the samples of a signal or an image that restore best on their own.

    Parameters
    ----------
    data
        A signal (N, or a column or a table of pandas, polars or Arrow), an image (H×W or H×W×C), or
        a path. A table is read as its file would be, and is kept whole: its times and text exactly,
        and each column of numbers with its own holes. NaN is a hole.
    keep, max_rmse, max_error
        One budget: a count or a share such as ``"5%"`` (the default), a root-mean-square error, or
        the greatest error of any value. That is a number, a share of each column's range such as
        ``"1%"``, a list with one for each channel, or a dict or Series by label.
    keep_extremes, weight
        Keep each channel's least and greatest value; count a signal's error for each unit of time.
    period
        The columns that come round, as angles do: ``{"dir": 360}``, or a number for a lone column.
    interpolate
        How an image is restored: as triangles, which `Kept.save` also writes as .ply, unless there is
        a `guide`.
    seamless
        With `max_error`, make the meshes of tiles that share a row or a column meet exactly.
    refit_values
        Store the values that restore best, in place of the measured ones. With `max_error`, store
        those that make the smallest file: for an image, a level for every pixel, or triangles if those
        are smaller or are asked for.
    guide
        An image to take the edges from, such as the colour view of a depth map.
    effort, seed
        How long to search, and the seed of the search.
    column
        The column or columns to use, of a table or a file. By default it is all of them.
    time
        The name of the time column, ``"none"``, or a time for each row. With it, N×C is a signal.
    missing, repeated_times
        A value that also marks a hole, or for a table a list of them or a dict of numbers by label;
        and whether rows that share a time are averaged.
    decimal, time_format, encoding
        How a table is written, if it is ambiguous: ``"comma"``, ``"%d/%m/%Y"``, ``"windows-1252"``.

    >>> import numpy as np, pandas as pd, suffstat as ss
    >>> log = pd.Series(np.sin(np.arange(365) / 30), pd.date_range("2024-01-01", periods=365))
    >>> kept = ss.thin(log, keep=12)
    >>> len(log.iloc[kept.indices]), kept.restore().index.equals(log.index)
    (12, True)
    """
    max_error, period = per_column(max_error, data), per_column(period, data)
    return _choose(_native.thin, locals())


def select(
    data: Data,
    keep: int | str | None = None,
    *,
    max_loss: float | None = None,
    lambda_: float | None = None,
    method: Literal["prune", "continuation", "direct"] = "prune",
    misfit: Literal["quadratic", "absolute", "huber", "student"] = "quadratic",
    scores: bool = False,
    sigma: float | None = None,
    mu: float | None = None,
    couplings: Literal["data", "posterior"] = "data",
    rho: float | None = None,
    guide: Data | None = None,
    effort: Literal["fast", "normal", "max"] = "normal",
    seed: int = 0,
    column: Any = None,
    time: Any = None,
    missing: Data | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
    decimal: Literal["point", "comma"] | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Kept:
    """Keeps the samples that lose the least information, under a prior that knows the edges.

    Parameters
    ----------
    keep, max_loss, lambda_
        One budget: a count, a share such as ``"5%"`` (the default) or ``"auto"``; a loss in nats; or
        the nats that each kept sample must be worth.
    method, misfit
        The solver, and the law of a signal's noise.
    scores
        Also fill in `Kept.scores`.
    sigma, mu, rho
        The noise's standard deviation, how strongly equal neighbours are coupled, and how quickly that
        coupling weakens across an edge. They are estimated unless given.

    The others are those of `thin`.

    >>> import suffstat as ss
    >>> kept = ss.select([0.0] * 20 + [5.0] * 20, keep=2, sigma=0.1)
    >>> (kept.indices < 20).tolist(), kept.report["loss_exact"]
    ([True, False], True)
    """
    return _choose(_native.select, locals())


def score(
    data: Data,
    kept: Kept | Data,
    *,
    sigma: float | None = None,
    mu: float | None = None,
    couplings: Literal["data", "posterior"] = "data",
    rho: float | None = None,
    guide: Data | None = None,
    column: Any = None,
    time: Any = None,
    missing: Data | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
    decimal: Literal["point", "comma"] | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Kept:
    """Grades anyone's choice of samples: flat indices, a mask, a `Kept` or a path.

    The other arguments are those of `select`.

    >>> import suffstat as ss
    >>> ss.score([1, 2, 4, 8], kept=[0, 1, 2, 3]).report["loss_nats"]
    0.0
    """
    return _choose(lambda samples, keywords: _native.score(samples, _positions(kept), keywords), locals())


def draw(
    data: Data,
    count: int = 1,
    *,
    kept: Kept | Data | None = None,
    seed: int = 0,
    sigma: float | None = None,
    mu: float | None = None,
    rho: float | None = None,
    guide: Data | None = None,
    column: Any = None,
    time: Any = None,
    missing: Data | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
    decimal: Literal["point", "comma"] | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Floats:
    """Exact, independent draws of a signal or an image without its noise, along a new first axis.

    They come from the posterior of `select`'s model given all samples, or only those `kept`. For
    draws of a regression, see `Regression.draw`.

    >>> import suffstat as ss
    >>> ss.draw([1.0, 1.2, 0.9, 5.0, 5.1], count=3).shape
    (3, 5)
    """
    kept = None if kept is None else _positions(kept)
    return np.asarray(run(_native.draw, locals())[0])


def restore(kept: Kept | Path, output: Path | None = None, **options: Any) -> Any:
    """`Kept.restore`, also for the path of a kept file."""
    native = kept._native if isinstance(kept, Kept) else _native.load(kept)
    if not isinstance(native, _native.Kept):
        raise ValueError(f"{kept} holds a model, not kept samples; use `query`")
    return (kept if isinstance(kept, Kept) else Kept(native, None)).restore(output, **options)
