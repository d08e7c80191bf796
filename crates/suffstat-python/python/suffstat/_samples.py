"""Signals and images, from what users hold and back to it."""

from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

import numpy as np

from . import _native
from ._arrays import Data, Floats, floats, is_pandas, is_path, names
from ._notes import warn


@dataclass(frozen=True)
class Labels:
    """The index and the column names of a pandas input, to give back."""

    index: Any
    columns: Any
    is_series: bool

    def on(self, values: Floats) -> Any:
        import pandas as pd

        if self.is_series:
            return pd.Series(values, self.index, name=self.columns[0])
        return pd.DataFrame(values, self.index, self.columns)

    @staticmethod
    def stored_in(restored: _native.Restored) -> "Labels | None":
        """Those of a file's time column, if it has one and pandas is installed."""
        times, channels = restored.times(), restored.channels()
        try:
            import pandas as pd
        except ImportError:
            return None
        if times is None or channels is None:
            return None
        index = pd.Index(times, name=restored.time_name())
        # Other forms of dates stay text, as pandas might read them otherwise than we did.
        for read in (pd.to_numeric, lambda texts: pd.to_datetime(texts, format="ISO8601")):
            try:
                return Labels(read(index), channels, len(channels) == 1)
            except ValueError:
                continue
        return Labels(index, channels, len(channels) == 1)


def _in_utc(tick: Any) -> Any:
    is_zoned = isinstance(tick, datetime) and tick.tzinfo is not None
    return tick.astimezone(timezone.utc).replace(tzinfo=None) if is_zoned else tick


def _time_keywords(time: Any) -> dict[str, Any]:
    name = str(getattr(time, "name", None) or "time")
    if type(time).__name__ == "PeriodIndex":
        time = time.to_timestamp()
    has_zone = getattr(getattr(time, "dtype", None), "tz", None) is not None
    ticks = np.asarray(getattr(time, "dt", time).tz_convert(None) if has_zone else time)
    if ticks.dtype.kind == "O" and ticks.size and hasattr(ticks.flat[0], "isoformat"):
        ticks = np.array([_in_utc(tick) for tick in ticks.flat], "datetime64[us]").reshape(ticks.shape)
    if ticks.ndim != 1:
        raise ValueError("`time` must be a column's name, or one time for each row")
    if ticks.dtype.kind not in "Mmiu" or not ticks.size:
        return {"time": floats(time, "`time`"), "time_name": name}
    # Whole numbers lose no digits if the least is taken off first.
    if ticks.dtype.kind in "iu":
        offsets, texts = (ticks - ticks.min()).astype(np.float64), ticks.astype(str)
    else:
        ticks = ticks.astype("datetime64[D]") if ticks.dtype in ("datetime64[M]", "datetime64[Y]") else ticks
        offsets = (ticks - ticks[~np.isnat(ticks)][:1]) / np.timedelta64(1, "s")
        texts = (
            (time if hasattr(time, "to_numpy") else ticks).astype(str)
            if ticks.dtype.kind == "M"
            else (ticks / np.timedelta64(1, "s")).astype(str)
        )
    return {"time": offsets, "time_name": name, "time_texts": [str(text) for text in texts]}


def _of_pandas(data: Any, column: Any, time: Any, repeated_times: str) -> tuple[Any, Any, Labels]:
    """The columns of values, their times, and the labels."""
    frame = data.to_frame("value" if data.name is None else data.name) if data.ndim == 1 else data
    wanted = [] if column is None else [column] if np.ndim(column) == 0 else list(column)
    is_label = time != "none" if isinstance(time, str) else isinstance(time, int | np.integer)
    for name in wanted + ([time] if is_label else []):
        if name not in frame.columns:
            raise ValueError(f"no column is called {name!r} among {list(frame.columns)}")
    dated = [name for name, dtype in frame.dtypes.items() if dtype.kind in "Mm"]
    if time is None and dated and frame.index.dtype.kind not in "Mm":
        time, is_label = dated[0], True
    if is_label:
        frame, time = frame.set_index(time), None
    if time is None and (frame.index.dtype.kind in "Mmfiu" or hasattr(frame.index, "asfreq")):
        is_counted = np.array_equal(frame.index, np.arange(len(frame)))
        # Joined frames repeat their row numbers, which are no times.
        is_joined = frame.index.dtype.kind in "iu" and frame.index.name is None and not frame.index.is_unique
        time = None if is_counted or is_joined else frame.index
    if not wanted:
        wanted = [name for name, dtype in frame.dtypes.items() if dtype.kind in "biuf"] or list(frame.columns)
        if others := [name for name in frame.columns if name not in wanted]:
            warn(f"columns {others} hold no numbers, and were passed over")
    frame = frame.loc[:, list(dict.fromkeys(wanted))]
    if repeated_times == "mean" and frame.index.equals(time):
        frame = frame.groupby(level=0, sort=False).mean()
        time = frame.index
    columns = [data.name] if data.ndim == 1 else frame.columns
    return frame, None if isinstance(time, str) else time, Labels(frame.index, columns, data.ndim == 1)


def read(
    data: Data,
    column: Any = None,
    time: Any = None,
    missing: float | str | None = None,
    repeated_times: str = "refuse",
) -> tuple[_native.Samples, Labels | None]:
    keywords: dict[str, Any] = {"missing": missing}
    if is_path(data):
        keywords |= {"column": names(column), "repeated_times": repeated_times}
        return _native.Samples.read(data, keywords | {"time": None if time is None else str(time)}), None
    labels = None
    if isinstance(missing, str):
        raise ValueError("`missing` can be a word only in a file; use NaN")
    if is_pandas(data):
        data, time, labels = _of_pandas(data, column, time, repeated_times)
        keywords["channels"] = names(list(data.columns))
    elif column is not None or repeated_times != "refuse":
        raise ValueError("`column` and `repeated_times` are for files and pandas objects")
    if time is not None:
        keywords |= _time_keywords(time)
    dtype = getattr(data, "dtype", None)
    keywords["bits"] = {"uint8": 8, "uint16": 16}.get(str(dtype))
    if missing is not None and dtype == np.float32:
        keywords["missing"] = float(np.float32(missing))
    values = floats(data, "the samples")
    if values.ndim == 2 and labels is None and time is None and values.shape[1] <= 4 < values.shape[0]:
        warn(f"took an array of shape {values.shape} for an image; for a signal's channels, give `time`")
    return _native.Samples.of_array(values, keywords), labels


def read_guide(guide: Data | None) -> _native.Samples | None:
    return None if guide is None else read(guide)[0]
