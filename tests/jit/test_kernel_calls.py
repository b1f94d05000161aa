"""Tests of the values that pass between Python and a kernel's machine code."""

import threading
from typing import NamedTuple

import numpy as np
import pytest
from support import wait_until

from tripeaks_cli.jit.kernel import helper, kernel


class Pair(NamedTuple):
    table: np.ndarray
    scale: float


@kernel
def echo(value):
    return value


@kernel
def weigh(pair, out):
    for row in range(pair.table.shape[0]):
        for column in range(pair.table.shape[1]):
            out[row] += pair.table[row, column] * column * pair.scale


@kernel
def fail(x):
    if x:
        raise ValueError


@kernel
def allocate(x):
    return len(np.zeros(x))


@helper
def look(flags, index):
    return flags[index]


@kernel
def spin(flags, turns):
    """Loop until another thread sets a flag, and return whether it did so in time."""
    for turn in range(turns):
        # This store may alias the load below, which keeps LLVM from hoisting that out of the loop.
        flags[turn & 1] = 1
        if look(flags, flags[3]):
            return True
    return False


@pytest.mark.parametrize(
    "value",
    [-(2**63), True, 0.25, np.uint64(2**64 - 1), np.int8(-3), (True, False, 1, -2.5)],
    ids=repr,
)
def test_numbers_come_back_as_they_went(value):
    assert echo(value) == value


def test_arrays_of_any_layout():
    table = np.arange(24, dtype=np.int16).reshape(4, 6)
    frozen = np.frombuffer(table.tobytes(), np.int16).reshape(4, 6)
    for view in (table, frozen, table.T, table[::-1, 1::2], table[:0]):
        out = np.zeros(len(view))
        assert weigh(Pair(view, 0.5), out) is None
        assert out.tolist() == (view @ np.arange(view.shape[1]) / 2).tolist()


def test_what_cannot_run_alone_is_an_error_and_not_a_crash():
    assert fail(0) is None
    with pytest.raises(RuntimeError, match="fail"):
        fail(1)
    with pytest.raises(TypeError, match="not str"):
        echo("text")
    with pytest.raises(Exception, match="zeros"):
        allocate(1)


def test_a_kernel_runs_without_the_gil():
    flags, answered = np.array([0, 0, 0, 2]), []
    thread = threading.Thread(target=lambda: answered.append(spin(flags, 20_000_000_000)))
    thread.start()
    wait_until(lambda: flags[0])
    flags[2] = 1
    thread.join()
    assert answered == [True]
