import csv
import re
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet
import pytest

import reportgen
from reportgen import InputError, errors
from reportgen.analysis.core.policy import Threshold
from reportgen.inputs import limits, source
from reportgen.inputs.engines import aggregate
from reportgen.inputs.engines.grid import Printed
from reportgen.inputs.formats import delimited
from reportgen.report.exact import analyse_exactly
from reportgen.settings import Settings
from tests.inputs.engines.checks import BASE, BY_AMOUNT, PAYOFF, SCENARIOS, assert_as_in_memory
from tests.scenarios import sigmoid


@pytest.fixture
def saved(tmp_path):
    def save(table, name="cases.parquet"):
        pyarrow.parquet.write_table(pa.table(table), tmp_path / name)
        return tmp_path / name

    return save


def counted(path, **settings):
    return reportgen.analyze(path, engine="duckdb", **settings)


def method(report):
    return " ".join(report.results.data.origin.notes)


@pytest.mark.parametrize("name", SCENARIOS)
def test_parquet_gives_the_counts_of_the_rows(name, table, saved):
    settings = BASE | SCENARIOS[name]
    report = counted(saved(table), **settings)
    assert "bins of scores" in method(report)
    assert_as_in_memory(report, table, **settings)


def test_the_bins_alone_would_miss_these_counts(table, saved, monkeypatch):
    monkeypatch.setattr(aggregate.Aggregate, "sharpen", lambda *_: False)
    settings = BASE | SCENARIOS["capacity"]
    with pytest.raises(AssertionError):
        assert_as_in_memory(counted(saved(table), **settings), table, **settings)


def test_a_per_case_rule_is_counted_exactly_under_a_capacity(table, saved):
    settings = BASE | {"payoff": BY_AMOUNT, "capacity": "5%", "weight": "weight"}
    report = counted(saved(table), **settings)
    assert report.policy.rule == "per_case" and report.policy.least_gain > 0
    assert report.results.options["recommended"].counts.flagged_share <= 0.05
    # Its bar may leave 0.5% of the capacity idle, in memory as well.
    assert_as_in_memory(report, table, within=5e-3, **settings)


def test_bins_too_large_to_fetch_are_parted_in_steps(table, saved, monkeypatch):
    monkeypatch.setattr(aggregate, "AIMED_GROUPS", 200)
    settings = BASE | SCENARIOS["capacity"]
    assert_as_in_memory(counted(saved(table), **settings), table, **settings)


SHAPES = {
    "300 powers of ten": lambda z: np.exp(np.minimum(z - 3, 0) * 60),
    "crowded below 1": lambda z: sigmoid(8 * z + 25),
    "both signs": lambda z: (z + 3) ** 5,
    "narrow": lambda z: 600 + z * 1e-7,
    "huge, with an outlier": lambda z: np.append(z[:-1] * 1e12, 1e300),
    "half tied at 0": lambda z: np.maximum(z + 3, 0) / 10,
    "on the edges": lambda z: np.round(sigmoid(z), 4),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_any_spread_of_scores(shape, saved):
    random = np.random.default_rng(3)
    z = random.normal(-3, 1.5, 20_000)
    table = pa.table({"label": random.random(len(z)) < sigmoid(z), "score": SHAPES[shape](z)})
    assert_as_in_memory(counted(saved(table), payoff=PAYOFF), table, payoff=PAYOFF)


def test_few_distinct_scores_are_fetched_as_they_are(table, saved):
    table = table.set_column(1, "score", pa.compute.round(table["score"], 2))
    report, memory = (
        counted(saved(table), **BASE, payoff=PAYOFF),
        reportgen.analyze(table, **BASE, payoff=PAYOFF),
    )
    assert "score by score" in method(report)
    for key in ("policies", "gain", "audits", "recall_targets"):
        assert report.to_dict()[key] == memory.to_dict()[key]


def test_a_csv_is_read_in_pieces_as_people_save_it(table, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 50_000)
    table, path = table.slice(0, 8000), tmp_path / "cases [1].csv"
    with path.open("w", newline="", encoding="cp1252") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerows([["Export für März"], ["Label", "Score", "note", "amount", "day"]])
        for at, row in enumerate(table.to_pylist()):
            score, amount = (str(row[name]).replace(".", ",") for name in ("score", "amount"))
            label = {1: "yes", 0: "No", None: "pending"}[row["label"]]
            writer.writerow([label, score, 'a "b"\r\nc' * (at % 2), f"{amount} €", f"{row['at']:%d.%m.%Y}"])
    settings = BASE | {"payoff": BY_AMOUNT, "date": "day", "encoding": "cp1252"}
    assert_as_in_memory(counted(path, **settings), path, **settings)


def test_a_bad_cell_in_a_later_piece_is_named_by_its_row(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 1000)
    (path := tmp_path / "a.csv").write_text("label,score\n" + "0,0.1\n1,0.9\n" * 1500 + "1,high\n0,0.2\n" * 9)
    with pytest.raises(InputError, match=r"'high' in row 3,002 of a\.csv"):
        counted(path, label="label")


def test_files_of_unlike_types_are_one_table(table, saved, tmp_path):
    first, second = table.slice(0, 4000), table.slice(4000, 4000)
    saved(first.set_column(2, "low32", first["low32"].cast(pa.string())), "part-1.parquet")
    saved(second, "part-2.parquet")
    settings = {"label": "label", "score": "low32", "direction": "low", "current_threshold": 0.7}
    whole = table.slice(0, 8000)
    whole = whole.set_column(2, "low32", whole["low32"].cast(pa.string()))
    assert_as_in_memory(counted(tmp_path / "part-*.parquet", **settings), whole, **settings)


def test_names_are_not_sql_and_nothing_is_left_behind(table, saved, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.chdir(tmp_path)
    odd = 'p"); DROP {x} %s :a --'
    path = saved(table.select([0, 1]).rename_columns(["label", odd]), "it's [a]*.parquet")
    assert counted(path, score=odd).results.model == odd
    assert sorted(tmp_path.rglob("*")) == [path, scratch]


def replaced(table, name, value, rows):
    cells = table[name].to_pylist()
    for row in rows:
        cells[row] = value
    return table.set_column(table.column_names.index(name), name, pa.array(cells))


def rows_where(table, name, test):
    return [at for at, cell in enumerate(table[name].to_pylist()) if cell is not None and test(cell)]


FAULTS = {
    "misspelt column": (lambda t: t, {"score": "scroe"}),
    "no column named": (lambda t: t.rename_columns(list("abcdefgh")), {"label": None, "score": None}),
    "third label": (lambda t: replaced(t, "label", 2, range(9)), {}),
    "absent positive": (lambda t: t, {"positive": "fraud"}),
    "one class": (lambda t: replaced(t, "label", 0, range(len(t))), {}),
    "many gaps": (lambda t: replaced(t, "score", None, range(600)), {}),
    "no scores": (lambda t: replaced(t, "score", np.nan, range(len(t))), {}),
    "lost positives": (lambda t: replaced(t, "score", None, rows_where(t, "label", bool)[:110]), {}),
    "only reviewed": (lambda t: replaced(t, "label", None, rows_where(t, "score", lambda s: s < 0.1)), {}),
    "no rows": (lambda t: t.slice(0, 0), {}),
    "no weight": (lambda t: replaced(t, "weight", 0, range(len(t))), {"weight": "weight"}),
    "inverted": (lambda t: t, {"direction": "low"}),
    "infinite": (lambda t: replaced(t, "score", -np.inf, [6]), {}),
    "negative weight": (lambda t: replaced(t, "weight", -2, [6]), {"weight": "weight"}),
    "fraction": (lambda t: replaced(t, "times", 1.5, [6]), {"count": "times"}),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_bad_data_gets_the_message_that_it_gets_in_memory(fault, table, saved):
    change, settings = FAULTS[fault]
    path, messages = saved(change(table.slice(0, 4000))), []
    for engine in ("memory", "duckdb"):
        with pytest.raises(InputError) as error:
            reportgen.analyze(path, engine=engine, **BASE | settings)
        messages.append(str(error.value).replace("row 7", "a row"))
    assert messages[0] == messages[1]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"score": ["score", "low32"]}, "several 'score' columns"),
        ({"group": "region"}, "'group'"),
        ({"baseline": "amount"}, "'baseline'"),
        ({"outcomes": "cases.parquet", "id": "at"}, "'outcomes'"),
        ({"segment": "at"}, "'at' holds over 500 different values, so it looks like an id"),
        ({"segment": ["region", "times"], "weight": "amount"}, "'segment' 'times', the sizes of 'amount'"),
        ({"table": "cases"}, "'table' is set, but the data is not a database"),
    ],
)
def test_what_needs_the_rows_is_refused_by_name(settings, named, table, saved, monkeypatch):
    monkeypatch.setattr(aggregate, "MOST_VALUES", 500)
    monkeypatch.setattr(aggregate, "MOST_GROUPS", 5000)
    with pytest.raises(InputError, match=named):
        counted(saved(table), **BASE | settings)


def test_size_chooses_the_engine(table, saved, monkeypatch):
    path, two = saved(table.slice(0, 3000)), {"label": "label", "score": ["score", "amount"]}
    monkeypatch.setattr(source, "LARGE_BYTES", 0)
    assert "DuckDB" not in method(reportgen.analyze(path, **BASE))
    monkeypatch.setattr(source, "LARGE_ROWS", 2000)
    assert "DuckDB" in method(reportgen.analyze(path, **BASE))
    assert "DuckDB" not in method(reportgen.analyze(path, **BASE, engine="memory"))
    assert "DuckDB" not in method(reportgen.analyze(path, **two))
    monkeypatch.setattr(limits, "ROWS", 2500)
    assert "DuckDB" in method(reportgen.analyze(path, **BASE))
    with pytest.raises(InputError, match="several 'score' columns"):
        reportgen.analyze(path, **two)


def test_a_missing_engine_is_named(table, saved, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None if name == "duckdb" else name)
    with pytest.raises(
        InputError, match=r'needs duckdb\. Run pip install duckdb, or pip install "\.\[duckdb\]"'
    ):
        counted(saved(table), **BASE)


def test_cases_without_an_outcome_are_kept_by_day(table, saved):
    path, policy = saved(table), Threshold("score", "high", 0.123457)
    settings = Settings.read(BASE | {"date": "at", "timezone": "Asia/Tokyo"})

    def flagged_by_day(cases, _):
        days = cases.date.astype("datetime64[D]").astype(int)
        flags = policy.flags(cases) * (1 if cases.count is None else cases.count)
        return np.bincount(3 * (days - days.min()) + cases.outcome + 1, flags).tolist()

    found = [
        analyse_exactly(
            path,
            settings.model_copy(update={"engine": engine}),
            flagged_by_day,
            lambda _: Printed([policy]),
            outcomes="partial",
        )
        for engine in ("memory", "duckdb")
    ]
    assert found[0] == found[1] and sum(found[0][::3]) > 0


@pytest.mark.parametrize("pending", [False, True])
def test_a_summary_has_the_counts_and_the_alerts_of_the_rows(table, saved, pending):
    settings = BASE | {"date": "at", "as_of": "2026-03-30", "current_threshold": 0.123457, "payoff": PAYOFF}
    if pending:
        # Cases with no outcome yet lack a weight or an amount, and are still workload.
        settings |= {"weight": "weight", "payoff": BY_AMOUNT}
        for name, every in (("weight", 2), ("amount", 3)):
            blank = table["label"].is_null().to_numpy() & (np.arange(len(table)) % every == 0)
            table = table.drop_columns(name).append_column(name, pa.array(table[name].to_numpy(), mask=blank))
    got, wanted = (
        reportgen.summary(saved(table), engine=engine, **settings) for engine in ("duckdb", "memory")
    )
    assert "bins of scores" in got.notices[0]
    # A proposal's gain is out of sample, and so comes from the bins.
    own, theirs = (re.split(r"(?<=about )([\d,]+)", each.subject) for each in (got, wanted))
    assert own[::2] == theirs[::2]
    gains = [[int(figure.replace(",", "")) for figure in parts[1::2]] for parts in (own, theirs)]
    assert gains[0] == pytest.approx(gains[1], rel=0.01)
    assert got.results.origin.excluded == wanted.results.origin.excluded
    for own, theirs in zip(got.results.periods, wanted.results.periods, strict=True):
        assert own.workload.cases == pytest.approx(theirs.workload.cases, rel=1e-12)
        assert own.workload.flagged == pytest.approx(theirs.workload.flagged, rel=1e-12)
    assert got.results.now.workload.flagged > 0
    for own, theirs in zip(got.results.checks, wanted.results.checks, strict=True):
        assert (own.kind, own.state) == (theirs.kind, theirs.state)


def test_a_summary_of_no_rows_says_so(table, saved):
    settings = BASE | {"date": "at", "current_threshold": 0.1, "engine": "duckdb"}
    assert reportgen.summary(saved(table[:0]), **settings).status == "empty"
