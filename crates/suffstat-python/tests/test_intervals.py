"""Intervals for a new reading, and the estimator. All inputs are simulated."""

import pickle

import numpy as np
import pandas as pd
import pytest
import suffstat as ss
from pytest import approx
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from suffstat.sklearn import Regressor


def test_the_estimators_std_covers_new_readings(rng):
    x = rng.uniform(0, 6, (1200, 1))
    y = rng.normal(np.sin(x[:, 0]), 0.3)
    mean, std = Regressor().fit(x[:200], y[:200]).predict(x[200:], return_std=True)
    assert np.mean(abs(y[200:] - mean) < 1.96 * std) == approx(0.95, abs=0.03)


def test_given_parameters_are_scikit_learns(rng):
    x, y, at = rng.random((30, 2)), rng.normal(size=30), rng.random((9, 2))
    ours = Regressor(kernel="matern32", length_scale=0.4, signal_std=2, noise=0.1, prior_mean=0)
    peer = GaussianProcessRegressor(4 * kernels.Matern(0.4), alpha=0.01, optimizer=None)
    ours, peer = (np.array(model.fit(x, y).predict(at, return_std=True)) for model in (ours, peer))
    assert ours == approx(peer, abs=1e-8)


def test_the_estimator_keeps_names_and_labels_and_takes_weights(rng):
    frame = pd.DataFrame({"size": rng.random(60), "shop": ["a", "b", "c"] * 20})
    y = rng.normal(frame["size"] + 5 * (frame.shop == "b"), 0.05)
    y[:20] += 3
    model = Regressor().fit(frame, y, sample_weight=np.arange(60) >= 20)
    assert list(model.feature_names_in_) == model.model_.report["coords"] == ["size", "shop"]
    assert model.predict(pd.DataFrame({"size": [0.5], "shop": ["b"]})) == approx(5.5, abs=0.1)


@pytest.mark.filterwarnings("ignore:.*were not in the fit")
def test_a_category_of_numbers_is_a_label(rng):
    shops = pd.Categorical([1, 2, 3, 4] * 10)
    frame = pd.DataFrame({"shop": shops, "v": rng.normal([-4, 9, 0, 3] * 10, 0.1)})
    model = pickle.loads(pickle.dumps(ss.fit(frame, value="v")))
    answers = model.query(pd.DataFrame({"shop": [2, 5]}), interval=0.9)
    assert answers["lower"][0] == approx(9, abs=0.4) and answers["upper"][1] - answers["lower"][1] > 13


def test_placement_ignores_units_and_keeps_installed_sensors(rng):
    readings = rng.normal(size=(200, 2)) @ rng.normal(size=(2, 5)) + rng.normal(0, 0.3, (200, 5))
    frame = pd.DataFrame(readings, columns=list("abcde"))
    sensors = ss.place(frame, keep=2).sensors
    other = next(name for name in frame if name not in sensors)
    assert ss.place(frame.assign(**{other: 1e6 * frame[other]}), keep=2).sensors == sensors
    assert other in ss.place(frame, keep=2, installed=[other]).sensors


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(8))
def test_every_row_is_accounted_for_through_every_door(seed, tmp_path):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(30, 60))
    frame = pd.DataFrame({"size": rng.lognormal(0, 1, rows), "shop": rng.choice(["n", "e", "s"], rows)})
    if seed % 2:
        frame["day"] = pd.date_range("2024-01-01", periods=rows)
    frame["v"] = np.sqrt(frame["size"]) * (1 + (frame.shop == "e")) * rng.lognormal(0, 0.1, rows)
    frame = frame.round({"size": 4, "v": 4})
    hole, fill, copied = (int(row) for row in rng.choice(rows, 3, replace=False))
    frame.loc[[hole, fill], "v"] = [np.nan, -999]
    frame = pd.concat([frame, frame.iloc[[copied]]], ignore_index=True)
    frame.to_csv(tmp_path / "in.csv", index=False)

    model = ss.fit(frame, value="v")
    assert (model.report["fills"], model.report["copies"]) == ([fill], [rows])
    assert sorted([*model.indices, hole, fill]) == list(range(rows))
    model.save(tmp_path / "model.json")
    at = frame.drop(columns="v")
    others = [ss.fit(tmp_path / "in.csv", value="v"), ss.fit(at, frame.v), ss.load(tmp_path / "model.json")]
    for other in others:
        for name in ("mean", "lower", "upper"):
            assert other.query(at)[name] == approx(model.query(at)[name], rel=1e-9)
