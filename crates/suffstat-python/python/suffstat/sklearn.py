"""`suffstat.fit` as a scikit-learn estimator. Only this module needs scikit-learn."""

from typing import Any

from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._arrays import Data
from ._regression import fit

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

    def fit(self, X: Data, y: Data) -> "Regressor":
        """Fits the values `y` at the rows of `X`."""
        self.model_ = fit(*validate_data(self, X, y, y_numeric=True), **self.get_params())
        return self

    def predict(self, X: Data, return_std: bool = False) -> Any:
        """The mean at each row, and with `return_std` also its standard deviation, without noise."""
        check_is_fitted(self)
        answers = self.model_.query(validate_data(self, X, reset=False))
        return (answers["mean"], answers["std"]) if return_std else answers["mean"]
