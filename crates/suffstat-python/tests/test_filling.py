"""Filling holes, from arrays, frames and files. All data are simulated."""

import numpy as np
import pandas as pd
import pytest
import suffstat as ss


def test_a_frame_and_its_file_are_filled_alike(tmp_path):
    hours = np.arange(300)
    truth = np.random.default_rng(0).normal(np.sin(hours * np.pi / 12), 0.05)
    times = pd.date_range("2024-01-01", periods=300, freq="h", name="time")
    log = pd.DataFrame({"level": np.where(abs(hours - 150) < 8, np.nan, truth), "site": "north"}, times)
    log.to_csv(tmp_path / "log.csv")
    filled, from_file = ss.fill(log), ss.fill(tmp_path / "log.csv")
    assert filled.values.index.equals(times) and list(filled.values) == ["level", "site"]
    assert abs(filled.values["level"] - truth).max() < 0.25
    assert (filled.std["level"] > 0).equals(log["level"].isna())
    np.testing.assert_allclose(from_file.values["level"], filled.values["level"], atol=1e-9)


def test_an_image_with_a_guide(tmp_path):
    guide = np.random.default_rng(1).random((20, 30))
    holed = np.where(np.random.default_rng(2).random(guide.shape) < 0.5, -1, 5 * guide)
    filled = ss.fill(holed, missing=-1, guide=guide)
    assert abs(filled.values - 5 * guide).max() < 0.1 and filled.plot().data.startswith(b"\x89PNG")
    filled.save(tmp_path / "values.npy", std=tmp_path / "std.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "std.npy"), filled.std)
    with pytest.raises(ValueError, match="guide"):
        ss.fill(holed, missing=-1, guide=guide[1:])
    with pytest.warns(ss.Note, match="no holes"):
        np.testing.assert_array_equal(ss.fill(guide).values, guide)


def test_a_fit_from_neighbours():
    places = np.random.default_rng(3).random((400, 2))
    model = ss.fit(places, np.sin(5 * places).sum(axis=1), kernel="matern32", neighbours=50)
    assert (model.report["neighbours"], model.report["exact"]) == (50, False)
