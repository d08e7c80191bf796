"""Column labels and dates in the forms that pandas users hold. All inputs are simulated."""

import numpy as np
import pandas as pd
import pytest
import suffstat as ss
from pytest import approx

X = np.arange(60.0)
Y = np.sin(X / 9)
# These hours span a change to summer time.
HOURS = pd.date_range("2024-03-30", periods=60, freq="h", tz="Europe/Paris")


def test_numbered_columns_are_labels_in_a_fit(rng):
    frame = pd.DataFrame({2: X, 0: Y, 1: rng.random(60)})
    assert ss.fit(frame, value=0, coords=[2]).query(X)["mean"] == approx(Y, abs=0.01)
    assert ss.fit(frame, value=0).query(frame)["mean"] == approx(Y, abs=0.05)
    assert ss.fit(frame[[2, 1]], Y).query(frame[[1, 2]])["mean"] == approx(Y, abs=0.05)


@pytest.mark.parametrize(
    ("labels", "times", "time"),
    [([7, 3], X**2, 7), ([7, 3], HOURS, None), ([("t", 0), ("y", 0)], HOURS, None)],
)
def test_a_time_column_may_have_any_label(labels, times, time):
    frame = pd.DataFrame(dict(zip(labels, [times, Y], strict=True)))
    restored = ss.thin(frame, 9, time=time).restore()
    assert list(restored.index) == list(times)
    assert list(restored.columns) == labels[1:]


def test_numbered_columns_are_labels_in_a_surface(ball):
    fitted = ss.surface(pd.DataFrame(np.c_[-ball, ball]), coords=[3, 4, 5], normals=[3, 4, 5], resolution=12)
    assert fitted.distance([0, 0, 2]) == approx(1, abs=0.05)


@pytest.mark.filterwarnings("error")
def test_a_list_of_zoned_dates_is_a_time_axis():
    assert ss.thin(Y, 9, time=list(HOURS)).restore() == approx(ss.thin(Y, 9, time=HOURS).restore())


def test_a_fit_takes_single_dates_and_lists_of_them():
    model = ss.fit(list(HOURS), Y)
    plain = HOURS[40].to_datetime64()
    for at in (HOURS[40], [HOURS[40].to_pydatetime()], plain, [plain]):
        assert model.query(at)["mean"] == approx(Y[40], abs=0.01)


def test_pairing_rows_of_different_indexes_is_noted():
    with pytest.warns(ss.Note, match="paired by position"):
        ss.fit(pd.Series(X), pd.Series(Y)[::-1])


def test_errors_name_the_keyword_that_was_meant():
    with pytest.raises(ValueError, match="`value=`"):
        ss.fit(pd.DataFrame({"x": X, "y": Y}), "y")
    with pytest.raises(ValueError, match="`viewpoint`"):
        ss.surface("touches.csv", origins=[0.0, 0.0])
