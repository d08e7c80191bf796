"""Compact logs against SZ3 and pcodec, and change points against PELT. The signals are simulated."""

from collections.abc import Iterator

import numpy as np

from bench import Bench, Row


def compression(bench: Bench) -> Iterator[Row]:
    """All stay within one bound of a noisy random walk. The aim is fewer bytes, and the time is lost."""
    from pcodec import ChunkConfig, standalone
    from pysz import sz, szConfig, szErrorBoundMode

    count, rng = bench.size(100_000, 10_000), np.random.default_rng(8)
    values = rng.normal(rng.standard_normal(count).cumsum(), 1)
    config = szConfig()
    config.errorBoundMode, config.absErrorBound = szErrorBoundMode.ABS, 3.0
    np.save("in.npy", values)
    ours = bench.command("thin in.npy --max-error 3 --refit-values -o kept.suff")
    peers = {
        "SZ3": lambda: sz.compress(values.copy(), config)[0],
        "Rounding, then pcodec": lambda: standalone.simple_compress(np.round(values / 6).astype("i8"), ChunkConfig()),
    }
    for peer, packed in peers.items():
        theirs = bench.best(packed)
        check = f"{ours.answer['bytes'] / len(theirs.answer):.2f} of the peer's bytes"
        job = f"Store {count:,} samples within a bound"
        yield Row(job, peer, ours.seconds, theirs.seconds, check, ours.answer["max_error"] <= 3)


def change_points(bench: Bench) -> Iterator[Row]:
    """Steps of three noise deviations, every thousand samples."""
    import ruptures

    count = bench.size(100_000, 10_000)
    values = np.random.default_rng(9).normal(3.0 * (np.arange(count) // 1000 % 2))
    np.save("in.npy", values)
    pelt = ruptures.KernelCPD("linear", min_size=2)
    theirs = bench.best(lambda: pelt.fit(values).predict(pen=3 * np.log(count))[:-1])
    ours = bench.command("features in.npy")
    found = sorted(one["index"] for one in ours.answer["features"] if one["kind"] == "step")
    agrees = len(found) == len(theirs.answer) and np.allclose(found, theirs.answer, rtol=0, atol=5)
    check = f"{len(found)} steps against {len(theirs.answer)}"
    job = f"Change points in {count:,} samples"
    yield Row(job, "PELT (`ruptures`)", ours.seconds, theirs.seconds, check, agrees)
