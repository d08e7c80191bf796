"""Running suffstat, timing a job, and what a comparison reports."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Row:
    """One comparison. Times are in seconds."""

    job: str
    peer: str
    ours: float
    theirs: float
    check: str
    agrees: bool


@dataclass
class Timed:
    seconds: float
    answer: object
    peak_gib: float | None = None


@dataclass
class Bench:
    """The two programs under test, and whether to shrink the inputs."""

    suffstat: Path
    in_process: Path
    small: bool

    def size(self, full, small):
        return small if self.small else full

    def best(self, job, repeats=3):
        """The quickest of several calls, and the last answer."""
        quickest = float("inf")
        for _ in range(self.size(repeats, 1)):
            start = time.perf_counter()
            answer = job()
            quickest = min(quickest, time.perf_counter() - start)
        return Timed(quickest, answer)

    def command(self, line, repeats=3):
        """Times `suffstat LINE` as a process, from its start to its exit. The answer is its report."""
        peaks = []

        def run():
            arguments = [self.suffstat, *line.split(), "--json"]
            with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
                report = process.stdout.read()
                _, status, usage = os.wait4(process.pid, 0)
            if status != 0:
                raise RuntimeError(f"suffstat {line} failed")
            peaks.append(usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20))
            return json.loads(report)

        timed = self.best(run, repeats)
        return Timed(timed.seconds, timed.answer, max(peaks))

    def library(self, job, **inputs):
        """Has `benches/src` time a library call. The answer maps names to arrays."""
        plain = {name: np.ravel(value).tolist() if np.ndim(value) else value for name, value in inputs.items()}
        request = json.dumps({"repeats": self.size(5, 1), "job": {job: plain}})
        done = subprocess.run([self.in_process], input=request, stdout=subprocess.PIPE, text=True, check=True)
        reply = json.loads(done.stdout)
        return Timed(reply["seconds"], {name: np.array(values) for name, values in reply["answer"].items()})


def difference(found, expected):
    """The largest difference, as a share of the largest expected value."""
    return float(np.max(np.abs(found - expected)) / np.max(np.abs(expected)))


def save_table(path, **columns):
    values = np.column_stack(list(columns.values()))
    np.savetxt(path, values, fmt="%.17g", delimiter=",", header=",".join(columns), comments="")
