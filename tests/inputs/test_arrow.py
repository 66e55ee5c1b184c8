import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from reportgen.inputs.arrow import to_numpy


@pytest.mark.parametrize(
    ("dtype", "missing"),
    [
        (bool, False),
        (np.int8, -1),
        (np.float32, np.nan),
        (np.float64, np.nan),
        ("datetime64[us]", np.datetime64("NaT", "us")),
        ("timedelta64[us]", 0),
    ],
)
def test_to_numpy_keeps_values_across_chunks_slices_and_nulls(dtype, missing):
    random = np.random.default_rng(0)
    expected, null = random.integers(0, 3, 50).astype(dtype), random.random(50) < 0.3
    null[30:] = False
    whole = pa.array(expected, mask=null)
    expected[null] = missing
    found = to_numpy(pa.chunked_array([whole[3:11], whole[11:11], whole[11:30], whole[30:]]), dtype, missing)
    np.testing.assert_array_equal(found, expected[3:], strict=True)
    assert found.flags.writeable


def test_a_parquet_file_is_read_without_pandas(tmp_path):
    columns = {
        "label": [True, False] * 20,
        "score": [None, *np.linspace(0, 1, 39)],
        "region": ["Re\u0301union", "R\u00e9union"] * 20,
        "day": np.arange(40).astype("datetime64[D]"),
    }
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "cases.parquet")
    program = (
        "import sys; from reportgen.inputs.load import load_cases; from reportgen.settings import Settings\n"
        "cases, _ = load_cases(sys.argv[1], Settings.read({'segment': 'region', 'date': 'day'}))\n"
        "print(len(cases), len(cases.segments['region'].names), 'pandas' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path / "cases.parquet"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "39 1 False\n"
