"""Filling the holes of a signal or an image."""

from typing import Any, Literal

from . import _native
from ._arrays import Data, Path, is_path
from ._frames import Skeleton, stored_skeleton
from ._notes import Progress
from ._results import Picture, Result
from ._samples import per_column, run


class Filled(Result):
    """What `fill` made."""

    values: Any
    """The input with its holes filled, in its shape. A pandas, polars or Arrow input comes back as such."""

    std: Any
    """The std of each value's error, in the same shape. It is 0 where a value was measured."""

    def __init__(self, native: _native.Filled, skeleton: Skeleton | None, is_from_file: bool) -> None:
        super().__init__(native, native.report())
        result = native.result()
        skeleton, std = stored_skeleton(result) if is_from_file else skeleton, result.std()
        self.values = skeleton.with_values(result) if skeleton else result.values()
        self.std = skeleton.with_figures(std) if skeleton and std is not None else std

    def save(self, path: Path, std: Path | None = None) -> None:
        """Saves the values as .csv, .parquet, .npy, .png or .tif, and their `std` as any but .png."""
        self._native.save(path, std)

    def plot(self, path: Path | None = None) -> Picture:
        """Draws the input, the result and the std. `path` saves it, as .png or .svg."""
        return Picture(self._native.plot(path))

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("a filling holds its input and does not pickle; pickle `values` and `std` instead")


def fill(
    data: Data,
    *,
    guide: Data | None = None,
    period: Data | None = None,
    column: Any = None,
    time: Any = None,
    missing: Data | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
    decimal: Literal["point", "comma"] | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Filled:
    """Fills the holes of a signal, a raster or sparse depth. Measured values stay as they are.

    The model is chosen as `fit` chooses, and the std is set on the same holes, moved onto measured values.
    `guide` is an image of the same size that tells of this one, such as the colour view of a depth map.
    The input, and the `period` of a column that comes round, are given as to `thin`.

    >>> import numpy as np, suffstat as ss
    >>> day = np.random.default_rng(0).normal(np.sin(np.arange(480) * np.pi / 12), 0.05)
    >>> day[240:258] = np.nan
    >>> filled = ss.fill(day)
    >>> round(float(filled.values[246]), 1), bool(filled.std[246] < 0.1)
    (1.0, True)
    """
    period = per_column(period, data)
    native, skeleton = run(_native.fill, locals())
    return Filled(native, skeleton, is_path(data))
