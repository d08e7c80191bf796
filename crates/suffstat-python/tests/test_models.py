"""Regression and surfaces. All inputs are simulated."""

import pickle

import numpy as np
import pandas as pd
import pytest
import suffstat as ss
from pytest import approx
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from suffstat.sklearn import Regressor


def test_a_table_is_the_same_as_arrays_and_is_asked_by_name(rng):
    frame = pd.DataFrame(rng.random((40, 2)), columns=["a", "b"]).assign(v=lambda f: f.a - 2 * f.b**2)
    expected = ss.fit(frame[["a", "b"]].to_numpy(), frame.v.to_numpy()).query([[0.2, 0.7]])["mean"]
    for model in (ss.fit(frame, value="v"), ss.fit(frame[["a", "b"]], frame.v)):
        assert model.query(pd.DataFrame({"b": [0.7], "a": [0.2]}))["mean"] == approx(expected)


def test_a_series_is_fitted_against_its_dates():
    dates = pd.date_range("2024-01-01", periods=50)
    model = pickle.loads(pickle.dumps(ss.fit(pd.Series(np.arange(50.0), dates), noise=0.01)))
    assert model.query(dates[10:12] + pd.Timedelta("12h"))["mean"] == approx([10.5, 11.5], abs=0.05)
    assert model.plot().data


def test_a_noisy_row_counts_for_little_and_draws_have_the_std():
    model = ss.fit([0, 0, 1], [1, 9, 1], noise=[0.1, 100, 0.1], length_scale=1, signal_std=1, prior_mean=1)
    answers = model.query([0, 3])
    assert answers["mean"][0] == approx(1, abs=0.01)
    assert model.draw([0, 3], 3000).std(0) == approx(answers["std"], rel=0.06)


def test_the_regressor_works_in_a_pipeline(rng):
    x = rng.uniform(0, 1000, (50, 1))
    pipeline = clone(make_pipeline(StandardScaler(), Regressor(noise=0.01))).fit(x, np.sin(x[:, 0] / 200))
    mean, std = pipeline.predict([[314], [3000]], return_std=True)
    assert mean[0] == approx(1, abs=0.03) and std[1] > 10 * std[0]


def test_a_surface_is_the_same_from_a_frame_a_file_and_a_pickle(ball):
    frame = pd.DataFrame(np.c_[ball, ball], columns=["x", "y", "z", "nx", "ny", "nz"])
    frame.to_csv("in.csv", index=False)
    fitted = ss.surface(ball, ball, resolution=12)
    fitted.save("model.json")
    others = [ss.surface(form, resolution=12) for form in (frame.iloc[:, ::-1], "in.csv")]
    for other in (*others, ss.load("model.json"), pickle.loads(pickle.dumps(fitted))):
        assert other.distance(1.3 * ball) == approx(fitted.distance(1.3 * ball), abs=1e-6)
    mesh = fitted.mesh()
    assert len(mesh.faces) == 2 * len(mesh.vertices) - 4 == 2 * fitted.report["vertices"] - 4


def test_rays_make_a_room_and_poses_move_it():
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    ring = np.c_[np.cos(turn), np.sin(turn)]
    room = ss.surface([ring[::2], ring[1::2]], poses=[[5, 0, 0, 0, 0, 0, 1]] * 2)
    assert room.distance([5.5, 0]) == approx([0.5], abs=0.02)
    assert np.hypot(*(room.contours()[0].points - [5, 0]).T) == approx(1, abs=0.02)
    assert pickle.loads(pickle.dumps(room)).plot().data


def test_a_miss_is_no_contact(ball):
    hit = np.arange(60) > 0
    fitted = ss.surface(np.where(hit[:, None], ball, 1.5 * ball), origins=2 * ball, hit=hit, resolution=12)
    assert fitted.report["misses"] == 1 and 0 not in fitted.indices
    with pytest.raises(ValueError, match="mesh"):
        fitted.contours()


def test_measurements_tell_what_a_gaussian_says(rng):
    x, noise = rng.normal(size=(2, 3000))
    assert ss.mutual_information(x, x + noise) == approx(0.5 * np.log(2), abs=0.05)
    assert ss.entropy(labels=rng.choice(list("abcd"), 3000)) == approx(np.log(4), abs=0.01)
