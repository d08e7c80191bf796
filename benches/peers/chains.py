"""Signals, against line simplifiers, a one-dimensional process and a hidden Markov model."""

import numpy as np

from bench import Row, difference, save_table


def random_walk(length):
    return np.cumsum(np.random.default_rng(2).standard_normal(length))


def decimation(bench):
    from simplification.cutil import simplify_coords_idx as douglas_peucker
    from simplification.cutil import simplify_coords_vw_idx as visvalingam
    from tsdownsample import LTTBDownsampler

    walk = random_walk(bench.size(10**6, 10**5))
    index = np.arange(walk.size)
    line = np.column_stack([index, walk])
    # It takes an area and not a count. Its subsets nest, so the area can be sought on a fine one.
    fine, low, high = line[visvalingam(line, 10.0)], 10.0, 1e8
    for _ in range(50):
        area = np.sqrt(low * high)
        low, high = (area, high) if len(visvalingam(fine, area)) >= 1500 else (low, area)
    theirs = bench.best(lambda: visvalingam(line, low))
    kept = theirs.answer.astype(int)
    np.save("walk.npy", walk)
    save_table("theirs.csv", index=kept)
    rmse = np.sqrt(np.mean((np.interp(index, kept, walk[kept]) - walk) ** 2))
    loss = bench.command("score walk.npy --kept theirs.csv", repeats=1).answer["loss_nats"]

    for command, key, name, bound in [("select", "loss_nats", "loss", loss), ("thin", "rmse_kept_only", "RMSE", rmse)]:
        ours = bench.command(f"{command} walk.npy --keep {kept.size}")
        job, share = f"{command.capitalize()} {kept.size:,} of {walk.size:,} samples", ours.answer[key] / bound
        check, agrees = f"{name} {share:.2f} of the peer's", share <= 1 and ours.answer["kept"] == kept.size
        yield Row(job, "Visvalingam (`simplification`)", ours.seconds, theirs.seconds, check, agrees)

    low, high = 1.0, 1e4
    for _ in range(16):
        tolerance = np.sqrt(low * high)
        low, high = (tolerance, high) if len(douglas_peucker(line, tolerance)) >= kept.size else (low, tolerance)
    others = {
        "Douglas–Peucker (`simplification`)": lambda: douglas_peucker(line, low),
        "LTTB (`tsdownsample`)": lambda: LTTBDownsampler().downsample(walk, n_out=kept.size),
    }
    for peer, choose in others.items():
        theirs = bench.best(choose)
        chosen = np.asarray(theirs.answer, dtype=int)
        share = ours.answer["rmse_kept_only"] / np.sqrt(np.mean((np.interp(index, chosen, walk[chosen]) - walk) ** 2))
        yield Row(job, peer, ours.seconds, theirs.seconds, f"RMSE {share:.2f} of the peer's", share <= 1)


def smoothing(bench):
    from celerite2 import GaussianProcess, terms

    walk = random_walk(bench.size(10**6, 10**5))
    values, times = walk + 2 * np.random.default_rng(3).standard_normal(walk.size), np.arange(float(walk.size))

    def peer():
        # An Ornstein-Uhlenbeck process that forgets this slowly is a random walk of unit steps.
        process = GaussianProcess(terms.RealTerm(a=0.5 / 1e-8, c=1e-8))
        process.compute(times, yerr=2.0)
        return process.predict(values)

    theirs = bench.best(peer, 5)
    ours = bench.library("gaussian_chain", values=values, noise_std=2.0, smoothness=0.5)
    mean_gap = difference(ours.answer["mean"], theirs.answer)
    # Far from the ends, the variance is 1/sqrt(p² + 4p) for a data precision of p.
    std_gap = difference(ours.answer["std"][100:-100], (0.25**2 + 4 * 0.25) ** -0.25)
    job = f"In process: chain mean and variance, {walk.size:,} samples"
    check = f"means differ by {mean_gap:.0e}; std from its closed form by {std_gap:.0e}"
    yield Row(job, "celerite2, mean only", ours.seconds, theirs.seconds, check, mean_gap < 1e-6 and std_gap < 1e-6)


def forward_backward(bench):
    """The noise and the steps are wide, so that neither side has zeros to skip."""
    from hmmlearn.hmm import GaussianHMM

    length, noise_std, smoothness = bench.size(10_000, 1000), 20.0, 0.001
    values = 40 * np.sin(np.arange(length) / 99) + np.random.default_rng(4).uniform(-20, 20, length)
    ours = bench.library("discrete_chain", values=values, noise_std=noise_std, smoothness=smoothness, states=256)
    levels = ours.answer["levels"]
    # Scaling by the leading eigenvector makes the rows sum to 1, and changes the law only at the far end.
    ties = np.exp(-np.minimum(smoothness * np.subtract.outer(levels, levels) ** 2, 100))
    leading = np.abs(np.linalg.eigh(ties).eigenvectors[:, -1])
    model = GaussianHMM(levels.size, implementation="scaling")
    model.startprob_, model.transmat_ = leading / leading.sum(), ties * leading / (ties @ leading)[:, None]
    model.means_, model.covars_ = levels[:, None], np.full((levels.size, 1), noise_std**2)
    theirs = bench.best(lambda: model.predict_proba(values[:, None]) @ levels)
    gap = difference(ours.answer["mean"][:-100], theirs.answer[:-100])
    job = f"In process: forward–backward, 256 states, {length:,} samples"
    yield Row(job, "hmmlearn, scaled", ours.seconds, theirs.seconds, f"means differ by {gap:.0e}", gap < 1e-9)
