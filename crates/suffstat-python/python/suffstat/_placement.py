"""Choosing sensors before measuring."""

from typing import Any, Literal

import numpy as np

from . import _native
from ._arrays import Data, Floats, Path, floats, is_pandas, is_path, names
from ._notes import Progress, watched
from ._results import Picture, Result
from ._tables import is_frame, table


def _readings(data: Data, dialect: dict[str, Any]) -> _native.Table:
    """A table with a row for each reading or image."""
    if is_path(data) or is_pandas(data) or is_frame(data):
        return table(data.to_frame().T if is_pandas(data) and data.ndim == 1 else data, **dialect)
    values = np.atleast_2d(floats(data, "the readings"))
    if dialect.get("missing") is not None:
        values = np.where(np.isin(values, dialect["missing"]), np.nan, values)
    return table(values.reshape(len(values), -1) if values.ndim == 3 else values)


class Placement(Result):
    """A few sensors, and the model that fills in the rest. `place` and `load` give one."""

    @property
    def sensors(self) -> list[Any]:
        """The columns to measure: their names, or their numbers if they have none."""
        own = self._native.sensors()
        return list(self.report.get("sensors", map(int, own) if all(map(str.isdigit, own)) else own))

    def query(
        self, at: Data, *, threads: int | None = None, progress: Progress = False, **dialect: str
    ) -> dict[str, Floats]:
        """Every column, and its standard deviation as ``NAME_std``, for each row of the sensors' readings.

        If a column has such a name, the std is ``NAME_std_2``. The rows' times come last, as text.

        `at` has the sensors by name, or else just them or all columns, in order. NaN is a failed sensor.
        `decimal`, `time_format` and `encoding` say how a file is written.
        """
        with watched(locals()) as keywords:
            return dict(self._native.query(_readings(at, dialect), keywords))

    def save(self, path: Path) -> None:
        """Saves it as .json, which `load` and the command read."""
        self._native.save(path)

    def plot(self, path: Path | None = None) -> Picture:
        """Draws the error against the number of sensors. `path` saves it, as .png or .svg."""
        return Picture(self._native.plot(path))


def place(
    history: Data,
    *,
    keep: int | str | None = None,
    max_rmse: float | None = None,
    installed: Any = None,
    scale: Literal["each", "common"] | None = None,
    column: Any = None,
    time: str | None = None,
    missing: Data | None = None,
    decimal: Literal["point", "comma"] | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    effort: Literal["fast", "normal", "max"] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = False,
) -> Placement:
    """Chooses the columns of a history from which all are best predicted.

    Parameters
    ----------
    history
        A row for each past reading and a column for each candidate, or N×H×W images. NaN is a hole.
    keep, max_rmse
        The number of sensors, or the error allowed on later rows. By default, each sensor must
        explain 1% of the variance.
    installed
        The sensors that are there already. They stay, and count toward `keep`.
    scale
        Whether errors count in each column's own stds, or in a unit that they have in common. It is
        ``"each"`` by default, but ``"common"`` for images and under `max_rmse`.
    column
        The candidates, if not all columns.
    time, missing, decimal, time_format, encoding
        How a table is read, as for `thin`.

    >>> import numpy as np, suffstat as ss
    >>> levels = np.random.default_rng(0).normal(size=(50, 1))
    >>> ss.place(levels * [1, 2, 3]).report["kept"]
    1
    """
    dialect = {"missing": missing, "decimal": decimal, "time_format": time_format, "encoding": encoding}
    if scale is None and not is_path(history) and not is_frame(history) and np.ndim(history) == 3:
        scale = "common"
    with watched(dict(locals(), column=names(column), installed=names(installed))) as keywords:
        native = _native.place(_readings(history, dialect), keywords)
    return Placement(native, native.report())
