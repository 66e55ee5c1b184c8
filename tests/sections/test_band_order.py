import numpy as np
import pytest

import reportgen
from reportgen.document.blocks import Table
from reportgen.sections.band_order import in_natural_order
from tests.scenarios import FRAUD, simulate


@pytest.mark.parametrize(
    "bands",
    [
        "Less than 25|25 - 45|Greater than 45",
        "<18|18-24|25-34|65+|(other)|(missing)",
        "0 to 9|10 to 99|100 and over|unknown",
        "under £5k|£5k to £20k|£20,000 to £1m|over £1m",
        "(-inf, -1.5]|(-1.5, 0.0]|(0.0, 2.5]|(2.5, inf]",
        "age_5|age_20|age_100",
        "AAA|AA+|AA|AA-|A|BBB|B|CCC|D",
        "A1|A2|B1|C",
        "1|2|10",
        "2025-12|2026-01|2026-02",
        "Low|Medium|High|Very high",
        "Mon|Tue|Sun",
    ],
)
def test_bands_rise(bands):
    names = bands.split("|")
    last = [name for name in names if name in ("(other)", "(missing)")]
    assert in_natural_order([*(name for name in reversed(names) if name not in last), *last]) == names


@pytest.mark.parametrize("names", ["North|East|South", "M|F", "web|app 2|branch"])
def test_other_names_keep_their_order(names):
    assert in_natural_order(names.split("|")) == names.split("|")


@pytest.mark.parametrize("write", [reportgen.analyze, reportgen.approval, reportgen.summary])
def test_every_documents_tables_follow_it(write):
    bands, rows = ["under 30", "30 to 49", "50 and over"], 3000
    frame = simulate(rows, -1).assign(
        age=np.random.default_rng(0).choice(bands, rows, p=[0.2, 0.3, 0.5]),
        day=np.datetime64("2026-11-30") + np.arange(rows) % 35,
    )
    own = {"date": "day", "as_of": "2027-01-04"} if write is reportgen.summary else {}
    report = write(
        frame, label="label", score="score", payoff=FRAUD, current_threshold=0.3, segment="age", **own
    )
    blocks = [block for section in report.document.sections for block in section.blocks]
    tables = [each for each in blocks if isinstance(each, Table) and each.header[:1] == ("age",)]
    assert tables and all([row[0] for row in each.rows] == bands for each in tables)
