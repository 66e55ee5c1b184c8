import numpy as np
import pytest

from reportgen.analysis.core.codes import gather, join


# In turn: a slot for each combination, one sort, and too many combinations for 64 bits.
@pytest.mark.parametrize("widths", [(2, 5), (2, 300, 300, 300), (2, *[300] * 9)], ids=len)
@pytest.mark.parametrize("rows", [1, 70_000])
def test_gathering_agrees_with_numpy(widths, rows):
    random = np.random.default_rng(0)
    repeated = random.integers(rows // 3 + 1, size=rows)
    codes = [random.integers(width, size=rows, dtype=np.int16)[repeated] for width in widths]
    weights = random.random(rows)
    distinct, inverse = np.unique(np.transpose(codes), axis=0, return_inverse=True)
    inverse = inverse.ravel()

    found = gather(codes, [None, weights])
    assert np.array_equal(np.transpose(found.codes), distinct)
    np.testing.assert_allclose(found.sums, [np.bincount(inverse), np.bincount(inverse, weights)])
    assert np.array_equal(found.of_rows(repeated), inverse[repeated])
    joined, size = join(codes)
    assert np.array_equal(joined, inverse) and size == len(distinct)
