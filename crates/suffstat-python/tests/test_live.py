"""The live map. All inputs are simulated."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import suffstat as ss
from pytest import approx

MANUAL = Path(__file__).resolve().parents[3] / "docs/python.md"


@pytest.fixture
def live(ball):
    live = ss.LiveMap(3, 0.005)
    live.insert(ball, ball, 2 * ball)
    return live


def test_the_manual_explores_a_mug(rng):
    example = MANUAL.read_text().split("## Explore an object")[1].split("```python")[1].split("```")[0]
    made = {}
    exec(example, made)
    live, mug = made["live"], made["mug"]
    assert live.distance([0, 0, 0.06]) == approx([0.036], abs=0.002)
    assert len(live) > 200, "a touch was suggested again and again"
    places = rng.uniform([-0.05, -0.05, 0.01], [0.08, 0.05, 0.1], (100_000, 3))
    skin = places[abs(mug(places)) < 0.0005]
    assert np.median(abs(live.distance(skin) - mug(skin))) < 0.0005


def test_a_miss_is_not_repeated(live):
    tried = []
    for _ in range(15):
        best = live.suggest()[0]
        assert all(np.linalg.norm(np.subtract(best["point"], point)) > 0.02 for point in tried)
        tried.append(best["point"])
        live.insert(best["point"] + 0.1 * np.array(best["approach"]), origins=best["start"], hit=False)


def test_suggestions_heed_up_and_the_box(live, ball):
    for surface in (live, ss.surface(ball, ball, resolution=12)):
        touches = surface.suggest(4, up=(0, 0, 1), reachable=[[0, -2, -2], [1.3, 2, 2]])
        assert len(touches) == 4
        for touch in touches:
            assert touch["approach"][2] < 1e-12 < touch["point"][0] and touch["start"][0] < 1.3 + 1e-12
        assert surface.suggest(reachable=[[5, 5, 5], [6, 6, 6]]) == []
        with pytest.raises(ValueError, match="`up`"):
            surface.suggest(up=(0, 1))


def test_a_stored_map_goes_on_with_its_ids(live, ball):
    live.save("map.json")
    maps = [live, ss.load("map.json"), pickle.loads(pickle.dumps(live))]
    ids = [each.insert(-ball, -ball).ids for each in maps]
    for each, own in zip(maps, ids, strict=True):
        assert isinstance(each, ss.LiveMap) and list(own) == list(ids[0])
        assert each.query(1.2 * ball)["mean"] == approx(live.query(1.2 * ball)["mean"], abs=1e-9)
    np.savetxt("at.csv", [[0, 0, 1.2]], delimiter=",", header="x,y,z", comments="")
    assert ss._native.command(["suffstat", "query", "map.json", "at.csv", "-o", "out.csv"]) == 0
    assert np.genfromtxt("out.csv", delimiter=",", names=True)["distance"] == approx(0.2, abs=0.03)


def test_ids_follow_the_rows_and_a_snapshot_stays(live):
    count, before = len(live), live.snapshot()
    ids = live.insert([[0, 0, 4], [0, 4, 0], [0, 4, 0.001]], origins=[0, 4, 4], hit=[0, 1, 1]).ids
    assert ids[0] == -1 and ids[1] == ids[2] >= 0 and len(live) == count + 1
    assert abs(live.distance([0, 4, 0])) < 0.1 < 2.5 < before.distance([0, 4, 0])
    assert live.remove(ids) == 1 and live.remove(ids[1]) == 0 and len(live) == count


def test_threads_share_a_map_that_keeps_to_its_capacity(ball):
    live = ss.LiveMap(3, 0.005, capacity=40)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda at: (live.insert(at, at), live.query(at)), ball))
    assert len(live) == 40
    assert len({int(id) for done, _ in results for id in done.ids}) - 40 == sum(
        len(done.forgotten) for done, _ in results
    )


def test_beams_with_no_return_are_passed_over_live_and_fitted(ball):
    ends, live = ball.copy(), ss.LiveMap(3, 0.005)
    ends[3], ends[5, 0] = np.nan, np.inf
    ids = live.insert(ends, origins=2 * ball, hit=np.arange(len(ball)) != 5).ids
    assert list(np.flatnonzero(ids < 0)) == [3, 5]
    fitted = ss.surface(ends, origins=2 * ball, resolution=8)
    assert fitted.report["discarded"] == {"no_return": 2} and not {3, 5} & set(fitted.indices)
    with pytest.raises(ValueError, match="finite"):
        ss.surface(np.nan * ball)


def test_a_rod_before_a_wall_is_listed_and_stops_a_ray(rng):
    across, up = (grid.ravel() for grid in np.mgrid[-20:21, -10:11] / 80)
    ways = np.c_[across, np.ones(up.size), up]
    live, scans = ss.LiveMap(3, 0.002), []
    for _ in range(4):
        scans.append(ways * rng.normal(np.where(across == 0, 1, 1.5), 0.002)[:, None])
        live.insert(scans[-1], origins=[0, 0, 0])
    for each in (live, ss.surface(np.concatenate(scans), origins=[0, 0, 0], resolution=8)):
        assert each.obstacles.shape[1] == 3 and abs(each.distance([0, 1, 0])) < 0.01
        assert each.cast([0, 0.8, 0], [0, 1, 0])["range"] == approx(0.2, abs=0.02)
        assert not each.clear([-0.1, 1, 0], [0.1, 1, 0], radius=0.02, risk=0.5)


def test_an_empty_map_suggests_nothing():
    live = ss.LiveMap(2, 0.01)
    assert len(live.insert(np.empty((0, 2))).ids) == 0
    assert live.suggest() == [] and live.query([0, 0])["seen"] == 0


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda live: live.insert([0, 0]), "3-D"),
        (lambda live: live.insert([[0, 0, 2], [0, 0, 3]], [[0, 0, 1], [0, 0, np.nan]]), "row 1"),
        (lambda live: live.insert([0, 0, 2], hit=False), "origin"),
        (lambda live: live.remove(0.5), "whole"),
        (lambda live: ss.LiveMap(4, 0.1), "dimension"),
        (lambda live: ss.LiveMap(3, 0), "noise"),
        (lambda live: ss.LiveMap(3, 0.1, capacity=0), "capacity"),
    ],
)
def test_bad_input_changes_nothing(live, call, words):
    count = len(live)
    with pytest.raises(ValueError, match=words):
        call(live)
    assert len(live) == count
