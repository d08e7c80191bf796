"""Errors, notes, progress and interruption."""

import _thread
import multiprocessing
import signal

import numpy as np
import pytest
import suffstat as ss


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: ss.thin([]), "empty"),
        (lambda: ss.thin(["a", "b"]), "real numbers"),
        (lambda: ss.thin([1j, 2]), "real numbers"),
        (lambda: ss.thin([[1, 2], [3]]), "real numbers"),
        (lambda: ss.thin([1, 2], keep=0.5), "`keep`"),
        (lambda: ss.thin([1, 2], keep=1, max_error=1), "`max_error`"),
        (lambda: ss.thin([1, 2], seed=-1), "`seed`"),
        (lambda: ss.select([1, 2], lambda_=-1), "`lambda_`"),
        (lambda: ss.select([1, 2], effort="slow"), "fast"),
        (lambda: ss.score([1, 2], [-1]), "whole numbers"),
        (lambda: ss.fit([1, 2], [1]), "each row"),
        (lambda: ss.surface(np.ones((5, 4))), "N×3"),
        (lambda: ss.entropy([0.5, 0.6]), "sum"),
    ],
)
def test_bad_input_is_a_value_error(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_a_missing_file_is_the_systems_error():
    with pytest.raises(FileNotFoundError):
        ss.load("absent.json")


def test_a_note_points_at_the_callers_line():
    with pytest.warns(ss.Note, match="all are kept") as notes:
        ss.thin([1, 2, 4], keep=9)
    assert notes[0].filename == __file__


def test_progress_is_reported_and_ctrl_c_stops_a_job(rng, request):
    # A process started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    shares = []

    def interrupt(stage, share):
        shares.append(share)
        _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        ss.thin(rng.random((300, 300)), effort="max", progress=interrupt)
    assert 1 <= len(shares) <= 2 and 0 <= shares[0] <= 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_has_threads_of_its_own():
    expected = ss.thin([0, 1, 5, 1], 3, threads=1).indices
    ss.thin([0, 1, 5, 1], 3)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(ss.thin, ([0, 1, 5, 1], 3)).get(60).indices, expected)
