import numpy as np
import pytest

from reportgen.analysis.core import bulk

KINDS = {
    "chances": lambda random, rows: random.random(rows) ** 8,
    "tied": lambda random, rows: random.integers(-3, 4, rows) * random.choice([-1.0, 1.0], rows),
    "single precision": lambda random, rows: random.normal(size=rows).astype(np.float32),
    "apart in the last bits": lambda random, rows: -1 + random.integers(500, size=rows) * 2.0**-53,
    "extreme": lambda random, rows: random.choice([-1.7e308, -1e40, -5e-324, 0, 1e-310, 1, 1.7e308], rows),
}


# The largest size goes through the threads.
@pytest.fixture(params=[(kind, rows) for kind in KINDS for rows in (0, 1, 2, 1024, 300_001)], ids=str)
def values(request):
    kind, rows = request.param
    return KINDS[kind](np.random.default_rng(0), rows)


def test_sorting_agrees_with_numpy(values):
    expected = np.sort(values)
    order, ordered = bulk.sort_with_order(values)
    assert np.array_equal(ordered, expected) and ordered.dtype == values.dtype
    assert np.array_equal(order, np.argsort(values, kind="stable"))


@pytest.mark.parametrize("ends", [(), (-np.inf, np.inf)])
def test_digitize_agrees_with_a_binary_search(values, ends):
    edges = np.sort(np.append(values[:200], np.array(ends, values.dtype)))
    values = np.append(values, np.array([np.nan, np.inf, -np.inf], values.dtype))
    assert np.array_equal(bulk.digitize(edges, values), edges.searchsorted(values, "right"))


@pytest.mark.parametrize("kind", [np.int8, np.int32, np.int64])
@pytest.mark.parametrize("rows", [0, 1, 300_001])
def test_the_order_of_whole_numbers_agrees_with_numpy(kind, rows):
    ends = np.iinfo(kind)
    for low, high in ((ends.min, ends.max), (ends.max - 200, ends.max), (-100, 100)):
        values = np.random.default_rng(0).integers(low, high, rows, kind, endpoint=True)
        assert np.array_equal(bulk.order_of(values), np.argsort(values, kind="stable"))


@pytest.mark.parametrize("largest", [3, 10**9, 2**62])
@pytest.mark.parametrize("rows", [0, 1, 300_001])
def test_ranks_agree_with_numpy(largest, rows):
    keys = np.random.default_rng(0).integers(largest, size=rows)
    distinct, expected = np.unique(keys, return_inverse=True)
    found, size = bulk.ranks(keys.copy())
    assert np.array_equal(found, expected) and size == len(distinct)


@pytest.mark.parametrize("size", [3, 50_000])
@pytest.mark.parametrize("rows", [0, 1, 300_001])
def test_a_tally_agrees_with_numpy(size, rows):
    random = np.random.default_rng(0)
    places, weights = random.integers(size, size=rows), random.random(rows)
    counts, sums = bulk.tally(places.__getitem__, size, [None, weights], rows)
    assert np.array_equal(counts, np.bincount(places, minlength=size))
    np.testing.assert_allclose(sums, np.bincount(places, weights, size))
