"""Entropy, mutual information and sufficiency. Every result is in nats; divide by ln 2 for bits."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from . import _native
from ._arrays import Data, Floats, floats, is_path
from ._cells import library
from ._notes import Progress, watched
from ._tables import is_frame, table, table_of

Bound = Literal["lower", "upper", "loose"] | None


class Estimate(float):
    """Nats that were estimated from draws: a float, with its `std` and whether it is only a `bound`."""

    std: float
    bound: Bound


def _estimate(keys: dict[str, Any]) -> Estimate:
    estimate = Estimate(keys["nats"])
    estimate.std, estimate.bound = keys["std"], keys["bound"]
    return estimate


@dataclass(frozen=True, repr=False)
class Sufficiency:
    """What `sufficiency` found."""

    nats: float
    """What the data tell about the state that the feature does not."""
    std: float
    """How much `nats` would vary between sets of as many samples."""
    bound: Bound
    """None, or that `nats` is only a ``"lower"`` or ``"upper"`` bound, or a ``"loose"`` gap of two."""
    of_feature: Estimate
    """What the feature tells about the state."""
    of_data: Estimate
    """What the data and the feature tell about it."""
    report: dict[str, Any]
    """What the command prints with ``--json``."""
    _summary: str = field(compare=False)

    def __repr__(self) -> str:
        return self._summary


def _is_text(data: Data) -> bool:
    values = np.asarray(data)
    return (
        values.dtype.kind in "US" or values.dtype == object and any(isinstance(x, str) for x in values.flat)
    )


def _rows(data: Data, what: str) -> _native.Table:
    """A table with a row for each sample. A sample that is an image becomes one row."""
    if is_path(data) or is_frame(data):
        return table(data)
    if np.ndim(data) == 0:
        raise ValueError(f"{what} must have a row for each sample")
    if library(data):
        return table_of([(what, data)], {})
    if _is_text(data) or np.asarray(data).dtype.kind in "mM":
        return table_of(list(enumerate(np.reshape(data, (len(data), -1)).T)), {})
    values = floats(data, what)
    return _native.Table.of_array(values.reshape(len(values), -1) if values.size else values)


def _numbered(labels: Data) -> Floats:
    """Each label, or each row of labels, as a number from 0."""
    labels = np.asarray(labels)
    labels = labels.astype(str) if labels.dtype == object else labels
    if labels.ndim not in (1, 2):
        raise ValueError(f"labels have the shape N or N×D, not {labels.shape}")
    rows = 0 if labels.ndim == 2 else None
    return np.unique(labels, axis=rows, return_inverse=True)[1].ravel().astype(np.float64)


def entropy(probabilities: Data | None = None, *, labels: Data | None = None) -> float:
    """The entropy, in nats, of `probabilities` that sum to 1, or of whatever drew some `labels`.

    From labels it is an estimate, with the Miller–Madow correction.

    >>> import suffstat as ss
    >>> round(ss.entropy([0.5, 0.5]), 4)
    0.6931
    """
    if (probabilities is None) == (labels is None):
        raise ValueError("give either `probabilities` or `labels`")
    if labels is None:
        return _native.entropy(floats(probabilities, "`probabilities`"))
    return _native.entropy_of_counts(np.bincount(_numbered(labels).astype(np.intp)).astype(np.float64))


def mutual_information(x: Data, y: Data, *, labels: bool = False, neighbours: int = 3) -> Estimate:
    """An estimate, in nats, of what paired draws (N, or N×D) tell of each other.

    Measurements may be continuous, discrete or mixed, and in any units. In few dimensions
    this is Kraskov's estimate from so many `neighbours`. Where that falls short, a predictor
    that is scored on held-out draws gives a lower bound, and a `Note` says so.

    With `labels`, each distinct value is a category. One that is seen only once proves nothing.

    Of two slow series, only draws that lie far enough apart are used, and a `Note` says so.

    >>> import suffstat as ss
    >>> round(ss.mutual_information(["rain", "sun"] * 50, [1, 0] * 50, labels=True), 4)
    0.6931
    """
    if labels:
        return _estimate(json.loads(_native.mutual_information_of_labels(_numbered(x), _numbered(y)).json))
    if neighbours < 1:
        raise ValueError("`neighbours` must be at least 1")
    x, y = (
        _numbered(data) if np.ndim(data) == 1 and _is_text(data) else floats(data, name)
        for data, name in ((x, "`x`"), (y, "`y`"))
    )
    return _estimate(json.loads(_native.mutual_information(x, y, neighbours).json))


def sufficiency(state: Data, data: Data, feature: Data, *, progress: Progress = False) -> Sufficiency:
    """What a `feature` of the `data` loses about a `state`, from paired samples of the three.

    Each is an array, a column or a table with a row for each sample, of numbers, times or labels. Rows are
    paired by position. Of a log, only rows that lie far enough apart are used, and a `Note` says so. The mean
    of four noisy readings loses nothing:

    >>> import numpy as np, suffstat as ss
    >>> rng = np.random.default_rng(0)
    >>> level = rng.normal(size=1000)
    >>> readings = rng.normal(level[:, None], 1, (1000, 4))
    >>> ss.sufficiency(level, readings, readings.mean(axis=1)).nats < 0.1
    True
    >>> ss.sufficiency(level, readings, readings[:, 0]).nats > 0.3
    True
    """
    tables = _rows(state, "`state`"), _rows(data, "`data`"), _rows(feature, "`feature`")
    with watched({"progress": progress, "threads": None}) as keywords:
        described = _native.sufficiency(*tables, keywords)
    keys = json.loads(described.json)
    parts = _estimate(keys["feature"]), _estimate(keys["data"])
    return Sufficiency(keys["nats"], keys["std"], keys["bound"], *parts, keys, described.summary)


def sufficiency_score(joint: Data, feature: Data) -> float:
    """What a feature of the data loses about the unknown, in nats. It is 0 for a sufficient statistic.

    `joint` holds probabilities or counts, with a row for each value of the unknown and a column for
    each value of the data. `feature` has a label for each column, or a row of probabilities for each.

    Of two tosses of a coin that is biased one way or the other, the number of heads loses nothing:

    >>> import suffstat as ss
    >>> tosses = [[9, 3, 3, 1], [1, 3, 3, 9]]
    >>> [round(ss.sufficiency_score(tosses, feature), 2) for feature in ([0, 1, 1, 2], list("TTHH"))]
    [0.0, 0.1]
    """
    mapped = _numbered(feature) if np.ndim(feature) == 1 else floats(feature, "`feature`")
    return _native.sufficiency_score(floats(joint, "`joint`"), mapped)
