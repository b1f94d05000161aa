"""Tests of the conversions between NumPy and Arrow. pyarrow's own conversions are their twins."""

import numpy as np
import pyarrow as pa
import pytest

from tripeaks_cli.store.arrow import from_letters, to_arrow, to_letters, to_numpy
from tripeaks_cli.store.columns import NULL

INTEGERS = [0, None, 2**63 - 1, 5, None, 6, 7, 8, None, 9]
TEXTS = ["7H d", None, "", "d\N{BLACK SPADE SUIT}", None, "a\0", "b", "c", None, "7H 8"]


@pytest.mark.parametrize("rows", [slice(None), slice(3, None), slice(2, 4), slice(0)], ids=str)
@pytest.mark.parametrize(
    ("values", "kind", "column"),
    [
        (INTEGERS, pa.int64(), np.array([NULL if n is None else n for n in INTEGERS])),
        (TEXTS, pa.string(), np.array(TEXTS, object)),
        ([0.5, -1.0, 0.0, 2.5], pa.float64(), np.array([0.5, -1.0, 0.0, 2.5])),
    ],
)
def test_any_slice_of_a_column_converts_both_ways(values, kind, column, rows):
    array = pa.array(values, kind)[rows]
    assert to_arrow(column[rows]).equals(array)
    assert to_numpy(array).dtype == column.dtype
    assert to_numpy(array).tolist() == column[rows].tolist()


def test_nulls_among_booleans_and_floats():
    assert to_numpy(pa.array([True, None, False])).tolist() == [1, NULL, 0]
    assert np.isnan(to_numpy(pa.array([0.5, None]))).tolist() == [False, True]


@pytest.mark.parametrize("first", range(len(TEXTS) + 1))
def test_a_string_of_another_size_does_not_shift_the_later_rows(first):
    rows = [text if len((text or "").encode()) == 4 else "????" for text in TEXTS[first:]]
    assert from_letters(to_letters(pa.array(TEXTS)[first:], 4)).to_pylist() == rows
