"""The features of a signal or an image."""

from typing import Any, Literal

from . import _native
from ._arrays import Data, Floats, Path
from ._notes import Progress, watched
from ._results import Picture, Result
from ._samples import read


class Features(Result):
    """What `features` found."""

    @property
    def found(self) -> list[dict[str, Any]]:
        """Each feature's place, ``"kind"`` and worth in ``"nats"``, the strongest first.

        A signal's has its ``"index"`` and the ``"columns"`` that changed; an image's its ``"row"`` and
        ``"col"``, to a fraction of a pixel.
        """
        return list(self.report["features"])

    @property
    def edges(self) -> Floats | None:
        """An image's edges: a strength on lines one pixel wide, and 0 elsewhere."""
        edges: Floats | None = self._native.edges()
        return edges

    def __len__(self) -> int:
        return len(self.found)

    def save(self, path: Path) -> None:
        """Saves the list as .csv or .parquet."""
        self._native.save(path)

    def plot(self, path: Path | None = None) -> Picture:
        """Draws the data and the features. `path` saves it, as .png or .svg."""
        return Picture(self._native.plot(path))

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("features hold their input and do not pickle; pickle `found` instead")


def features(
    data: Data,
    keep: int | None = None,
    *,
    column: Any = None,
    time: Any = None,
    missing: Data | None = None,
    repeated_times: Literal["refuse", "mean"] = "refuse",
    decimal: Literal["point", "comma"] | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Features:
    """Finds a signal's steps, kinks, spikes and changes of spread, or an image's keypoints and edges.

    It lists those that stand out from the noise, or the strongest `keep`. The input is given as to `thin`.

    >>> import numpy as np, suffstat as ss
    >>> level = np.random.default_rng(0).normal(np.arange(64) >= 32, 0.1)
    >>> [(one["index"], one["kind"]) for one in ss.features(level).found]
    [(32, 'step')]
    """
    samples, _ = read(data, locals())
    with watched(locals()) as keywords:
        native = _native.features(samples, keywords)
    return Features(native, native.report())
