"""Information from samples, as users hold them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import suffstat as ss
from pytest import approx


def test_a_bound_is_a_float_that_says_so(rng):
    label = rng.choice(["cat", "dog"], 400)
    wide = rng.normal((label == "cat")[:, None] * 0.3, 1, (400, 30))
    with pytest.warns(ss.Note, match="only a lower bound"):
        found = ss.mutual_information(wide, label)
    again = pickle.loads(pickle.dumps(found))
    assert 0.1 < found < 0.35 and (again, again.std, again.bound) == (found, found.std, "lower")
    with pytest.warns(ss.Note, match="labels are rare"):
        assert ss.mutual_information(np.arange(400), label, labels=True) == 0


def test_arrays_images_and_frames_lose_alike(rng):
    level = rng.normal(size=500)
    images = rng.normal(level[:, None, None], 2, (500, 3, 4))
    found = ss.sufficiency(level, images, images[:, 0, 0])
    assert found.nats == approx(0.5 * np.log(4 / 1.25), abs=3 * found.std) and found.bound == "lower"
    assert found.of_data - found.of_feature == approx(found.nats) and "at least" in repr(found)
    frame = pd.DataFrame(images.reshape(500, -1))
    assert ss.sufficiency(pd.Series(level), frame, frame[0]) == found == pickle.loads(pickle.dumps(found))


def test_holes_and_series_are_noted_and_unpaired_rows_refused(rng):
    label = rng.choice(["a", "b"], 200)
    reading = np.where(label == "a", np.nan, rng.normal(size=200))
    with pytest.warns(ss.Note, match="value of their own"):
        assert ss.sufficiency(label, reading, rng.normal(size=200)).nats > 0.5
    walks = rng.normal(size=(2, 200)).cumsum(axis=1)
    with pytest.warns(ss.Note, match="only one in"):
        ss.sufficiency(walks[0], walks[1], walks[1] > 0)
    with pytest.raises(ValueError, match="paired"):
        ss.sufficiency(label, reading[1:], reading)
