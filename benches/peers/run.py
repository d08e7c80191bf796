"""Times suffstat beside its peers and prints Markdown tables. Run it as `cargo xtask bench --peers`."""

import argparse
import contextlib
import importlib
import multiprocessing
import re
import sys
import tempfile
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import Bench, Rate, Row

JOBS = [
    "lattices.score",
    "lattices.select",
    "lattices.growth",
    "chains.decimation",
    "logs.compression",
    "logs.change_points",
    "rasters.compression",
    "regression.fit_and_query",
    "many_rows.fit_and_query",
    "surfaces.scan",
    "surfaces.large_scan",
    "poses.locate",
    "poses.depth_frame",
    "regression.mean",
    "chains.smoothing",
    "chains.forward_backward",
    "information.kraskov",
    "kernels.rates",
]


def run_job(name, bench):
    module, function = name.split(".")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return list(getattr(importlib.import_module(module), function)(bench))


def print_table(header, rows):
    if rows:
        for cells in [header, ["---"] * len(header), *rows]:
            print("| " + " | ".join(cells) + " |")
        print()


def comparison_cells(row):
    ratio = row.ours / row.theirs
    target = f"{row.target:g}" + ("" if ratio <= row.target else ", **missed**")
    check = row.check if row.agrees else f"**FAILED**: {row.check}"
    return [row.job, row.peer, f"{row.ours:.3g}", f"{row.theirs:.3g}", f"{ratio:.2g}" if ratio < 10 else f"{ratio:.1f}", target, check]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suffstat", type=Path, required=True)
    parser.add_argument("--in-process", type=Path, required=True)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("filter", nargs="?", default="", type=re.compile)
    options = parser.parse_args()
    bench = Bench(options.suffstat.resolve(), options.in_process.resolve(), options.small)
    names = list(filter(options.filter.search, JOBS))
    if not names:
        sys.exit(f"error: the filter matches none of {', '.join(JOBS)}")

    results, failed = [], []
    for name in names:
        print(f"running {name}", file=sys.stderr)
        # A process for each job, so that no peer's idle threads or memory weigh on the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            try:
                found = pool.submit(run_job, name, bench).result()
            except ImportError as error:
                hint = "docs/performance.md lists the system libraries that the peers need"
                print(f"error: {name} cannot import its peer ({error}); {hint}", file=sys.stderr)
                found = []
            except Exception:
                traceback.print_exc()
                found = []
        results += found
        if not found or any(isinstance(row, Row) and not row.agrees for row in found):
            failed.append(name)

    print_table(
        ["Job", "Peer", "Ours (s)", "Peer (s)", "Ratio", "Target", "Check of the answers"],
        [comparison_cells(row) for row in results if isinstance(row, Row)],
    )
    rates = [rate for rate in results if isinstance(rate, Rate)]
    print_table(
        ["Kernel", "GFLOP/s", "Share of the product's"],
        [[rate.kernel, f"{rate.gflops:.1f}", f"{rate.gflops / rate.matmul_gflops:.0%}"] for rate in rates],
    )
    if failed:
        sys.exit(f"error: no result, or one that fails its check, from {', '.join(failed)}")


if __name__ == "__main__":
    main()
