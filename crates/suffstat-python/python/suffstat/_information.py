"""Entropy, mutual information and sufficiency. Every result is in nats; divide by ln 2 for bits."""

import numpy as np

from . import _native
from ._arrays import Data, Floats, floats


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


def mutual_information(x: Data, y: Data, *, labels: bool = False, neighbours: int = 3) -> float:
    """An estimate, in nats, of what paired draws (N, or N×D) tell of each other.

    Measurements may be continuous, discrete or mixed, and in any units: this is Kraskov's estimator
    on their ranks, with so many `neighbours`. With `labels`, each distinct value is a category.

    >>> import suffstat as ss
    >>> round(ss.mutual_information(["rain", "sun"] * 50, [1, 0] * 50, labels=True), 4)
    0.6931
    """
    if labels:
        return _native.mutual_information_of_labels(_numbered(x), _numbered(y))
    if neighbours < 1:
        raise ValueError("`neighbours` must be at least 1")
    return _native.mutual_information(floats(x, "`x`"), floats(y, "`y`"), neighbours)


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
