"""Generated tables come back whole from every library, and as their files do. All inputs are simulated."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import suffstat as ss

ROWS = 80
LARGE = 1_700_000_000_000_000_000
SHARE = 0.02


def generated(seed):
    """A time, and columns of odd types with their own holes, in a random order."""
    rng = np.random.default_rng(seed)

    def walk(dtype, scale=1, start=0):
        values = (scale * rng.integers(-3, 5, ROWS).cumsum()).astype(object) + start
        values[rng.random(ROWS) < rng.choice([0, 0.1, 0.7])] = None
        return pd.array(values, dtype)

    columns = {
        "level": walk("Float64", 0.37).astype(float),
        "single": walk("Float64", 0.25).astype("float32"),
        "count": walk("Int16"),
        "bytes": walk("Int64", start=LARGE),
        "state": (np.arange(ROWS) // 17 % 2).astype("uint8"),
        "open": rng.random(ROWS) < 0.3,
        "remark": rng.choice(["ok", "a, b", 'say "when"', "Größe", "007"], ROWS),
    }
    steps = rng.choice([1, 1, 1, 9], ROWS).cumsum()
    times = pd.Timestamp("2024-03-30", tz=rng.choice([None, "Europe/Paris"])) + pd.to_timedelta(steps, "h")
    return pd.DataFrame(
        {"when": times} | {name: columns[name] for name in rng.permutation(list(columns)).tolist()}
    )


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column.tolist()]


def assert_whole(table, back, report):
    """Every cell is as it was, or within the error that the report gives."""
    assert list(back) == list(table)
    told = {column["name"]: column for column in report["columns"]}
    assert set(told) == {"level", "single", "count", "bytes", "state"}
    for name in table:
        ours, theirs = cells(table[name]), list(back[name])
        if name not in told:
            assert theirs == ours, name
            continue
        assert [cell is None for cell in theirs] == [cell is None for cell in ours], name
        ours, theirs = ([cell for cell in column if cell is not None] for column in (ours, theirs))
        error = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
        assert (told[name]["valid"], told[name]["max_error"]) == (
            len(ours),
            pytest.approx(error, abs=1e-9),
        ), name
        assert error <= SHARE * (max(ours) - min(ours)) + 1e-9, name
        assert min(ours) <= min(theirs) and max(theirs) <= max(ours), name
        assert isinstance(ours[0], float) or all(cell == int(cell) for cell in theirs), name


def of_pandas(frame):
    return {name: cells(column) for name, column in frame.reset_index().items()}


def saved(table, path):
    table.to_csv(path, index=False) if path.suffix == ".csv" else table.to_parquet(path)
    return path


DOORS = {
    "pandas": (lambda table, _: table, of_pandas),
    "pandas with an index": (lambda table, _: table.set_index("when"), of_pandas),
    "pandas over Arrow": (lambda table, _: table.convert_dtypes(dtype_backend="pyarrow"), of_pandas),
    "polars": (lambda table, _: pl.from_pandas(table), lambda back: back.to_dict(as_series=False)),
    "Arrow": (lambda table, _: pa.Table.from_pandas(table), pa.Table.to_pydict),
    "CSV": (lambda table, folder: saved(table, folder / "in.csv"), of_pandas),
    "Parquet": (lambda table, folder: saved(table, folder / "in.parquet"), of_pandas),
}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("door", DOORS)
def test_every_cell_comes_back_by_every_door(door, seed, tmp_path):
    table, (enter, leave) = generated(seed), DOORS[door]
    options = {"max_error": f"{100 * SHARE}%", "refit_values": seed % 2 == 1}
    kept = ss.thin(enter(table, tmp_path), **options)
    assert_whole(table, leave(kept.restore()), kept.report)
    assert np.array_equal(kept.indices, ss.thin(table, **options).indices)
    kept.save(tmp_path / "kept.suff")
    assert_whole(table, of_pandas(ss.restore(tmp_path / "kept.suff")), kept.report)


def test_bounds_and_periods_go_by_label():
    table = pd.DataFrame({"dir": (350.5 + 3 * np.arange(50)) % 360, "temp": np.sin(np.arange(50) / 3)})
    for bounds in ({"temp": 0.01, "dir": 5}, pd.Series({"temp": 0.01, "dir": 5})):
        error = (ss.thin(table, max_error=bounds, period={"dir": 360}).restore() - table).abs().max()
        assert error["temp"] <= 0.01 and error["dir"] < 1e-9
    with pytest.raises(ValueError, match="tmp"):
        ss.thin(table, max_error={"tmp": 1})


def test_a_named_time_of_text_is_the_axis():
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta([0, 1, 2, 32, 33, 63], "D")
    table = pd.DataFrame({"day": days.strftime("%d %b %Y"), "v": [0, 1, 2, 32, 33, 63]})
    assert ss.thin(table, max_error=0.1, time="day").indices.tolist() == [0, 5]


@pytest.mark.parametrize(("missing", "valid"), [([99, 999], [1, 2]), ({"dir": 999, "speed": [99]}, [2, 2])])
def test_each_column_may_have_its_own_marker(missing, valid):
    table = pd.DataFrame({"dir": [99, 999, 7], "speed": [1.5, 99, 2]})
    assert [column["valid"] for column in ss.thin(table, "100%", missing=missing).report["columns"]] == valid
