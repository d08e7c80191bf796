"""Keeping a few samples of a signal or an image, and restoring them."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Data, Floats, Path, floats, is_path, table
from ._notes import Progress, watched
from ._results import Picture, Result
from ._samples import Labels, read, read_guide


class Kept(Result):
    """Kept samples, which restore a signal or an image. `thin`, `select`, `score` and `load` give one."""

    scores: Floats | None = None
    """One number for each sample, if `select` was asked for them."""

    _selection: _native.Selection | None = None
    _labels: Labels | None = None
    _guide: Data | None = None
    _is_from_file = True

    @property
    def indices(self) -> NDArray[np.int64]:
        """The kept rows, ascending. An image's are flat: ``row * width + column``."""
        return np.asarray(self._native.indices())

    @property
    def values(self) -> Floats:
        """The stored value at each of `indices`, with a second axis for several channels."""
        return np.asarray(self._native.values())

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
    ) -> Any:
        """The signal or image from the kept samples alone, in the input's shape.

        A pandas input comes back with its index and names, and so does a file's time column if
        pandas is installed. With `std`, the result is a pair: the values, and an estimate of their
        error. Holes stay NaN unless `fill_holes` is set. `output` also saves the values, as .npy,
        .csv, .png or .tif. A loaded file needs the `guide` that it was made with. With `at`, the
        result is a mapping with each channel of a signal, and its ``NAME_std``, at those times.

        >>> import suffstat as ss
        >>> ss.thin([0, 1, 2, 3, 2, 1], keep=3).restore().round(6)
        array([0., 1., 2., 3., 2., 1.])
        """
        if at is not None:
            with watched(locals()) as keywords:
                return dict(self._native.restore_at(table(at), keywords))
        guide = read_guide(self._guide if guide is None else guide)
        with watched(locals()) as keywords:
            restored = self._native.restore(keywords)
        if output is not None:
            restored.save(output)
        labels = Labels.stored_in(restored) if self._is_from_file and restored.time_name() else self._labels
        arrays = [restored.values(), restored.std()] if std else [restored.values()]
        arrays = [labels.on(array) if labels else array for array in arrays]
        return tuple(arrays) if std else arrays[0]

    def save(self, path: Path) -> None:
        """Saves them as .suff (compact) or .json, which `load` and the command read, or as a .csv table."""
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


def _run(
    job: Callable[[_native.Samples, dict[str, Any]], Any], given: dict[str, Any]
) -> tuple[Any, Labels | None]:
    """Runs a job on a call's `data`, with its other arguments as keywords."""
    samples, labels = read(*(given[name] for name in ("data", "column", "time", "missing", "repeated_times")))
    with watched(given | {"guide": read_guide(given["guide"])}) as keywords:
        return job(samples, keywords), labels


def _choose(
    job: Callable[[_native.Samples, dict[str, Any]], _native.Selection], given: dict[str, Any]
) -> Kept:
    selection, labels = _run(job, given)
    kept = Kept(selection.kept(), selection.report())
    kept.scores, kept._selection, kept._labels = selection.scores(), selection, labels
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
    period: float | None = None,
    interpolate: Literal["laplace", "triangles"] | None = None,
    refit_values: bool = False,
    guide: Data | None = None,
    effort: Literal["fast", "normal", "max"] = "normal",
    seed: int = 0,
    column: Any = None,
    time: Any = None,
    missing: float | str | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
    threads: int | None = None,
    progress: Progress = False,
) -> Kept:
    """Keeps the samples of a signal or an image that restore best on their own.

    Parameters
    ----------
    data
        A signal (N, a Series, or a DataFrame of channels), an image (H×W or H×W×C), or a path.
        NaN is a hole. The index of a pandas object, or else its column of dates, is the time axis.
    keep, max_rmse, max_error
        One budget: a count or a share such as ``"5%"`` (the default), a root-mean-square error, or
        the greatest error of any sample, which may be one for each channel.
    keep_extremes, weight, period
        Keep each channel's least and greatest value; count a signal's error for each unit of time;
        take its values to come round, as angles do.
    interpolate
        How an image is restored. `max_error` implies triangles, which `Kept.save` also writes as .ply.
    refit_values
        Store the values that restore best, in place of the measured ones.
    guide
        An image to take the edges from, such as the colour view of a depth map.
    effort, seed
        How long to search, and the seed of the search.
    column
        The column or columns to use, of a DataFrame or a file.
    time
        The name of the time column, ``"none"``, or a time for each row. With it, N×C is a signal.
    missing, repeated_times
        A value that also marks a hole, and whether rows that share a time are averaged.

    >>> import numpy as np, pandas as pd, suffstat as ss
    >>> log = pd.Series(np.sin(np.arange(365) / 30), pd.date_range("2024-01-01", periods=365))
    >>> kept = ss.thin(log, keep=12)
    >>> len(log.iloc[kept.indices]), kept.restore().index.equals(log.index)
    (12, True)
    """
    max_error = None if max_error is None else np.ravel(floats(max_error, "`max_error`")).tolist()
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
    missing: float | str | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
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
        The noise's standard deviation, how strongly equal neighbours are tied, and how quickly that
        tie weakens across an edge. They are estimated unless given.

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
    missing: float | str | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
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
    missing: float | str | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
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
    return np.asarray(_run(_native.draw, locals())[0])


def restore(kept: Kept | Path, output: Path | None = None, **options: Any) -> Any:
    """`Kept.restore`, also for the path of a kept file."""
    native = kept._native if isinstance(kept, Kept) else _native.load(kept)
    if not isinstance(native, _native.Kept):
        raise ValueError(f"{kept} holds a model, not kept samples; use `query`")
    return (kept if isinstance(kept, Kept) else Kept(native, None)).restore(output, **options)
