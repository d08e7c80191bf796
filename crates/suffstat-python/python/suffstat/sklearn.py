"""`suffstat.fit` as a scikit-learn estimator. Only this module needs scikit-learn."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from ._arrays import Data
from ._regression import fit
from ._tables import is_frame

__all__ = ["Regressor"]


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A Gaussian process whose parameters, those of `suffstat.fit`, are estimated unless given.

    After `fit`, ``model_`` is the `suffstat.Regression`.

    >>> import numpy as np
    >>> from sklearn.model_selection import KFold, cross_val_score
    >>> x = np.linspace(0, 6, 60)[:, None]
    >>> folds = KFold(shuffle=True, random_state=0)
    >>> bool(cross_val_score(Regressor(), x, np.sin(x[:, 0]), cv=folds).min() > 0.99)
    True
    """

    def __init__(
        self,
        *,
        kernel: str | None = None,
        length_scale: float | None = None,
        signal_std: float | None = None,
        noise: float | None = None,
        prior_mean: float | None = None,
    ) -> None:
        self.kernel = kernel
        self.length_scale = length_scale
        self.signal_std = signal_std
        self.noise = noise
        self.prior_mean = prior_mean

    def _rows(self, X: Data, reset: bool) -> Data:
        """A frame as it is, so that its names, labels and dates count, and anything else as an array."""
        validated = validate_data(self, X, reset=reset, skip_check_array=is_frame(X))
        return X if is_frame(X) else validated

    def fit(self, X: Data, y: Data, sample_weight: Data | None = None) -> "Regressor":
        """Fits the values `y` at the rows of `X`. A weight divides its row's noise variance."""
        values = validate_data(self, y=y, y_numeric=True)
        rows = self._rows(X, reset=True)
        check_consistent_length(rows, values)
        if sample_weight is not None and np.ndim(sample_weight) == 0:
            sample_weight = np.full(len(values), sample_weight)
        self.model_ = fit(rows, values, weights=sample_weight, **self.get_params())
        return self

    def predict(self, X: Data, return_std: bool = False) -> Any:
        """The mean at each row, and with `return_std` also a standard deviation.

        As in scikit-learn, that is a new reading's if the noise was estimated (its ``WhiteKernel``), and
        leaves out a `noise` that was given (its ``alpha``).
        """
        check_is_fitted(self)
        answers = self.model_.query(self._rows(X, reset=False))
        std = np.hypot(answers["std"], answers["noise"]) if self.noise is None else answers["std"]
        return (answers["mean"], std) if return_std else answers["mean"]
