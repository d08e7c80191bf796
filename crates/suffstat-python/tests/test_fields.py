"""Signals and images. All inputs are simulated."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import suffstat as ss

WAVE = np.sin(np.arange(120) / 9)


def test_a_call_reports_what_the_command_does():
    np.save("in.npy", WAVE)
    done = subprocess.run(
        [sys.executable, "-m", "suffstat", "thin", "in.npy", "--keep=9", "--json"],
        capture_output=True,
        check=True,
    )
    assert ss.thin(WAVE, keep=9).report == ss.thin("in.npy", keep=9).report == json.loads(done.stdout)


def test_every_type_and_layout_gives_the_same_pixels(rng):
    image = rng.integers(0, 200, (9, 12))
    expected = ss.thin(image, keep=20, effort="fast").indices
    strided = np.repeat(image, 2, axis=1)[:, ::2]
    for form in (
        image.astype(">f4"),
        image.astype(np.uint8),
        np.asfortranarray(image),
        strided,
        image.tolist(),
    ):
        assert np.array_equal(ss.thin(form, keep=20, effort="fast").indices, expected)


@pytest.mark.parametrize(
    "holed",
    [
        np.ma.masked_equal([1, 2, 0, 4], 0),
        pd.array([1, 2, None, 4]),
        pd.Series([1, 2, None, 4], dtype="Int64"),
    ],
)
def test_what_is_masked_is_a_hole(holed):
    assert ss.thin(holed, keep=2).report["missing"] == 1


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-03-30", periods=120, freq="h", tz="Europe/Paris", name="when"),
        pd.date_range("2024-01-01", periods=120)[::-1],
        pd.period_range("2001-01", periods=120, freq="M"),
        pd.to_timedelta(np.arange(120) ** 2, "s"),
        pd.Index(1_700_000_000_000_000_000 + np.arange(120)),
    ],
)
def test_an_index_is_the_time_axis_and_comes_back(index):
    frame = pd.DataFrame({"a": WAVE, "b": -WAVE}, index)
    restored = pickle.loads(pickle.dumps(ss.thin(frame, max_error=0.05))).restore()
    assert restored.index.equals(index) and list(restored.columns) == ["a", "b"]
    assert (restored - frame).abs().max(axis=None) <= 0.05 + 1e-9


def test_uneven_times_count():
    times = np.arange(40) ** 2
    assert len(ss.thin(3.0 * times, time=times, max_error=1e-6)) == 2
    assert len(ss.thin(pd.DataFrame({"t": pd.to_datetime(times, unit="D"), "v": times}), max_error=1e-6)) == 2


def test_a_saved_log_restores_with_its_dates():
    log = pd.Series(WAVE, pd.date_range("2024-01-01", periods=120), name="level")
    kept = ss.thin(log, keep=15)
    kept.save("kept.json")
    values, std = ss.restore("kept.json", std=True)
    assert values.name == "level" and (values.index == log.index).all() and (std >= 0).all()
    assert np.array_equal(values, kept.restore())


def test_repeated_times_are_refused_or_averaged():
    log = pd.Series([1.0, 2, 4, 5], [0.0, 1, 1, 2])
    with pytest.raises(ValueError, match="repeats row 1.*repeated_times"):
        ss.thin(log)
    assert ss.thin(log, keep=3, repeated_times="mean").values.tolist() == [1, 3, 5]


def test_a_choice_scores_the_same_in_any_form():
    chosen = ss.select(WAVE, keep=10)
    for kept in (chosen, chosen.indices, np.isin(np.arange(120), chosen.indices)):
        assert ss.score(WAVE, kept).report["loss_nats"] == pytest.approx(chosen.report["loss_nats"])


def test_draws_have_the_posterior_of_one_sample():
    draws = ss.draw([3.0, 3.0], 2000, kept=[0], sigma=0.5, mu=2, rho=0)
    assert draws.mean(0) == pytest.approx([3, 3], abs=0.06)
    assert draws.var(0) == pytest.approx([0.25, 0.5], rel=0.1)


def test_a_plot_shows_inline_and_is_saved(tmp_path):
    kept = ss.thin(WAVE, keep=9)
    assert kept.plot()._repr_png_().startswith(b"\x89PNG")
    assert kept.plot("kept.svg")._repr_svg_() == (tmp_path / "kept.svg").read_text(encoding="utf-8")
