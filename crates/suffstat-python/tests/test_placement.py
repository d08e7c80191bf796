"""Choosing rows and sensors. All inputs are simulated."""

import pickle

import numpy as np
import pytest
import suffstat as ss
from pytest import approx


def test_a_few_pixels_fill_in_an_image(rng):
    images = np.einsum("nk,khw->nhw", rng.normal(size=(41, 3)), rng.normal(size=(3, 6, 5)))
    placed = pickle.loads(pickle.dumps(ss.place(images[:40], keep=3)))
    for given in (images[40:], images[40].ravel()[placed.sensors]):
        filled = placed.query(given)
        assert [filled[str(pixel)][0] for pixel in range(30)] == approx(images[40].ravel(), abs=1e-3)


def test_a_formula_and_a_budget():
    x = np.arange(60.0)
    model = ss.fit(x, np.sin(x), kernel="periodic * se", noise=0.01, keep=12)
    assert model.report["periods"] == approx([2 * np.pi], rel=0.01) and len(model.indices) == 12
    with pytest.raises(ValueError, match="`kernel`"):
        ss.fit(x, x, kernel="se+")
