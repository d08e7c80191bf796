import numpy as np
import pytest


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def ball(rng):
    points = rng.normal(size=(60, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)
