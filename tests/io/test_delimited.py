"""The compiled tokenizer against Python's csv and float."""

import csv
import io
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbsc.io._tables._grid import NUMBER, Grid


def parsed(cells):
    return Grid(";".join([*cells, "end"]).encode(), ";").scan(0, len(cells))[0][0]


@pytest.mark.parametrize("style", ["{!r}", "{:.18e}", "{:.6f}", "{:.16g}", "{:.25g}"])
def test_numbers_are_rounded_as_python_rounds_them(style):
    rng = np.random.default_rng(0)
    any_bits = rng.integers(0, 0x7FE << 52, 10_000).view(np.float64)
    cells = [style.format(x) for x in [*any_bits.tolist(), *rng.normal(size=10_000).tolist()]]
    expected = [float(cell) for cell in cells]
    assert parsed(cells).tolist() == expected
    assert parsed([cell.replace(".", ",") for cell in cells]).tolist() == expected


def test_numbers_next_to_a_tie():
    low = np.random.default_rng(0).uniform(1e-3, 1e3, 5000)
    ties = [(Decimal(x) + Decimal(np.nextafter(x, np.inf))) / 2 for x in low]
    cells = [f"{tie:.18e}" for tie in ties] + [str(2**53 + k) for k in range(9)]
    cells += ["9999999999999999999", "18446744073709551617", "0.000000000000000000001", "4e-324"]
    assert parsed(cells).tolist() == [float(cell) for cell in cells]


@settings(max_examples=300)
@given(st.text("0123456789+-.,eEx_", min_size=1, max_size=7))
def test_a_cell_is_a_number_only_if_all_of_it_is(cell):
    value = float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else np.nan
    np.testing.assert_equal(parsed([cell])[0], value if np.isfinite(value) else np.nan)


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.text('ab é,;"\n1', max_size=5), min_size=1, max_size=4), max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_cells_are_what_csv_wrote(rows, separator, quoting):
    rows = [[*row, "end"] for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    grid = Grid(file.getvalue().encode(), separator)
    assert [grid.row(i) for i in range(len(grid))] == [[c.strip() for c in row] for row in rows]
    assert grid.column(1) == [row[1].strip() for row in rows]
