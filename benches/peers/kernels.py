"""How near the dense and sparse kernels come to the speed of a matrix product."""

import numpy as np

from bench import Row
from lattices import photograph, random_mask
from regression import LENGTH_SCALE, NOISE_STD, problem


def rates(bench):
    count, query_count, side, order = bench.size((4000, 10_000, 512, 2048), (500, 1000, 128, 256))
    rate = 2 * order**3 / bench.library("matmul", order=order).seconds

    def row(job, seconds, flops):
        peer, check = f"As much arithmetic in faer's product, {order}²", f"not compared; {flops / seconds / 1e9:.0f} GFLOP/s"
        return Row(f"In process: {job}", peer, seconds, flops / rate, check, True)

    points, values, queries = problem(count, query_count)
    process = dict(points=points, values=values, queries=queries, length_scale=LENGTH_SCALE, noise_std=NOISE_STD)
    seconds = bench.library("process_fit", **process).seconds
    yield row(f"GP fit of {count:,} points", seconds, count**3 / 3)
    seconds = bench.library("process_std", **process).seconds
    yield row(f"GP std at {query_count:,} queries", seconds, count**2 * query_count)

    weights = random_mask(side * side).astype(np.float64)
    timed = bench.library("lattice", side=side, values=photograph(side, side), weights=weights)
    yield row(f"lattice factor and inverse, {side}²", timed.seconds, timed.answer["flops"][0])
