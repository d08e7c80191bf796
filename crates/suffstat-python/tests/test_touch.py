"""Groups, the floor and the probe. All inputs are simulated."""

import numpy as np
import pandas as pd
import pytest
import suffstat as ss
from pytest import approx


def test_groups_are_the_same_through_every_door(ball):
    labels = [f"stroke {row % 6}" for row in range(len(ball))]
    frame = pd.DataFrame(np.c_[ball, ball], columns=["x", "y", "z", "nx", "ny", "nz"]).assign(group=labels)
    frame.to_csv("in.csv", index=False)
    fits = [ss.surface(ball, ball, groups=labels), ss.surface(frame), ss.surface("in.csv")]
    for fit in fits:
        assert fit.report["groups"] == 6
        assert fit.query(ball + 0.1)["std"] == approx(fits[0].query(ball + 0.1)["std"], rel=1e-4)


def test_suggestions_keep_a_ball_above_the_floor(ball):
    above = ball[ball[:, 2] > -0.2]
    fit = ss.surface(above, above, floor=-0.5)
    assert fit.mesh().vertices[:, 2].min() == approx(-0.5, abs=0.01)
    touches = fit.suggest(5, radius=0.2)
    assert len(touches) == 5
    assert all(touch["approach"][2] <= 0 and touch["start"][2] >= -0.3 for touch in touches)


def test_a_live_map_takes_a_radius_groups_and_noises(ball):
    sure, unsure = (ss.LiveMap(3, 0.005, probe_radius=0.1) for _ in range(2))
    sure.insert(1.1 * ball, ball, groups="first")
    unsure.insert(1.1 * ball, ball, noise=np.full(len(ball), 0.05))
    assert sure.distance(ball) == approx(0, abs=0.01)
    assert unsure.query(ball)["std"].mean() > 2 * sure.query(ball)["std"].mean()


def test_shapeless_points_are_refused(rng):
    with pytest.raises(ValueError, match="fit no surface"):
        ss.surface(rng.random((2000, 3)))


def test_suggestions_leave_room_for_the_probe_that_made_the_model(ball):
    live = ss.LiveMap(3, 0.005, probe_radius=0.5)
    live.insert(1.5 * ball, ball)
    for made in (ss.surface(1.5 * ball, ball, probe_radius=0.5), live):
        made.save("model.json")
        roomy, thin = (made.suggest(5, floor=-1, radius=radius) for radius in (0.5, 0))
        assert made.suggest(5, floor=-1) == roomy != thin
        assert ss.load("model.json").suggest(5, floor=-1) == roomy


def test_normals_and_labels_may_be_missing(ball):
    labels = pd.array([None, *np.arange(59) % 5], dtype="Int64")
    fit = ss.surface(ball, np.r_[[[np.nan] * 3], ball[1:]], groups=labels)
    assert fit.report["groups"] == 5 and len(fit.indices) == 60
    assert np.isnan(fit.kept["group"][0]) and fit.kept["group"][1] == fit.kept["group"][6]
