import datetime
import sqlite3
from contextlib import closing

import pytest

import reportgen
from reportgen import InputError
from reportgen.inputs.engines.database import one_statement, without_secrets
from reportgen.inputs.load import load_table
from reportgen.settings import Settings
from tests.inputs.engines.checks import BASE, PAYOFF, SCENARIOS, assert_as_in_memory, simulated


@pytest.fixture(scope="module")
def table():
    return simulated(10_000)


@pytest.fixture(scope="module")
def url(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("sqlite") / "cases.db"
    rows = [
        [cell.isoformat() if isinstance(cell, datetime.datetime) else cell for cell in row.values()]
        for row in table.to_pylist()
    ]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE cases ({', '.join(table.column_names)})")
        database.executemany(f"INSERT INTO cases VALUES ({', '.join('?' * table.num_columns)})", rows)
        database.execute("UPDATE cases SET score = 'NA' WHERE score IS NULL AND label = 0")
        database.execute('CREATE VIEW "a ""b"".c" AS SELECT label, score AS "p""; :x %s" FROM cases')
    return f"sqlite:///{path}"


@pytest.mark.parametrize("name", ["capacity", "per case", "weights, counts, segments, weeks"])
def test_a_table_gives_the_counts_of_the_rows(name, url, table):
    settings = BASE | SCENARIOS[name]
    assert_as_in_memory(reportgen.analyze(url, table="cases", **settings), table, **settings)


def test_iso_times_are_grouped_by_day(url, table):
    settings = BASE | {"date": "at", "period": "day", "payoff": PAYOFF, "capacity": "5%"}
    report = reportgen.analyze(url, table="cases", **settings)
    assert report.results.overflow == assert_as_in_memory(report, table, **settings).results.overflow


def test_a_summary_is_counted_in_the_database(url, table):
    settings = BASE | {"date": "at", "as_of": "2026-03-30", "current_threshold": 0.123457, "payoff": PAYOFF}
    got, wanted = reportgen.summary(url, table="cases", **settings), reportgen.summary(table, **settings)
    assert "counted in SQLite" in got.notices[0] and got.subject == wanted.subject
    assert got.results.now.workload.flagged == wanted.results.now.workload.flagged > 0


@pytest.mark.parametrize("reference", ["file", "database"])
def test_an_approval_of_a_table_is_verified(url, tmp_path, reference):
    earlier, place = simulated(2000, seed=2).select(["label", "score"]).to_pandas(), tmp_path / "earlier"
    if reference == "file":
        earlier.to_csv(place, index=False)
    else:
        with closing(sqlite3.connect(place)) as database:
            earlier.to_sql("cases", database)
    reading = {"table": "cases", "engine": "memory"}
    reading["reference"] = place if reference == "file" else f"sqlite:///{place}"
    reportgen.approval(url, payoff=PAYOFF, **BASE, **reading).save(tmp_path / "approval.json")
    assert reportgen.verify(tmp_path / "approval.json", url, **reading).ok
    fewer = reading | {"table": None, "query": "SELECT * FROM cases WHERE rowid > 9"}
    assert not reportgen.verify(tmp_path / "approval.json", url, **fewer).ok


def test_a_query_is_run_but_never_shown(url, table):
    query = "SELECT label, score FROM cases WHERE 'k3y:a;%' <> '' ; -- all\n"
    report = reportgen.analyze(url, query=query, payoff=PAYOFF)
    assert_as_in_memory(report, table, **BASE, payoff=PAYOFF)
    shown = report.to_json() + report.to_html() + repr(report.settings)
    assert "k3y" not in shown and "FROM cases" not in shown
    assert "counted in SQLite" in report.to_html()


def test_names_are_quoted(url):
    assert reportgen.analyze(url, table='a "b".c', score='p"; :x %s').results.data.rows > 9000


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Set 'table' .* or 'query'. It has .*'cases'"),
        ({"table": "casse"}, "no table 'casse'. Did you mean 'cases'"),
        ({"table": "cases", "query": "SELECT 1"}, "Keep one"),
        ({"table": "cases", "score": "scroe"}, "table cases has no column 'scroe' .* Did you mean 'score'"),
        ({"table": "cases", "score": "region"}, "'region' of table cases holds text such as 'north'"),
        ({"table": "cases", "group": "region"}, "'group' setting needs each row"),
        ({"table": "cases", "engine": "duckdb"}, "reads only files"),
        ({"query": "DELETE FROM cases"}, "one SELECT"),
        ({"query": "SELECT * FROM cases; DROP TABLE cases"}, "one SELECT"),
        ({"query": "SELECT nothere FROM cases"}, "no such column: nothere"),
        ({"query": "SELECT label, 9e999 AS score FROM cases"}, "not a finite number"),
        ({"query": "SELECT * FROM cases WHERE 0"}, "no rows"),
    ],
)
def test_mistakes_are_named(settings, message, url):
    with pytest.raises(InputError, match=message):
        reportgen.analyze(url, **BASE | settings)


def test_a_missing_file_is_not_created(tmp_path):
    with pytest.raises(InputError, match="no SQLite file"):
        reportgen.analyze(f"sqlite:///{tmp_path}/none.db", table="cases")
    assert not list(tmp_path.iterdir())


def test_rows_are_fetched_only_when_asked_for(url, table):
    settings = {"label": "label", "score": ["score", "amount"], "payoff": PAYOFF}
    report = reportgen.analyze(url, table="cases", engine="memory", **settings)
    assert report.to_dict()["models"] == reportgen.analyze(table, **settings).to_dict()["models"]
    with pytest.raises(InputError, match="needs each row"):
        load_table(url, Settings.read({"table": "cases", "score": "score"}))


@pytest.mark.parametrize(
    "query", ["select ';' -- ;", "/* ; */ (SELECT $a$;$a$)", 'with "a;" as (select 1) table x']
)
def test_a_semicolon_in_quotes_or_comments_is_no_statement(query):
    assert one_statement(query + "\n;;") == query.removesuffix(" -- ;")


def test_a_message_loses_every_form_of_a_secret():
    url = "postgresql://me:p%40ss@db/claims?sslpassword=tw0"
    message = 'p%40ss p@ss tw0 near "k3y" and "\'a b", column "scroe"\nLINE 1: SELECT'
    query = "SELECT scroe, 'k3y', 'a b"
    assert without_secrets(message, url, query) == '… … … near "…" and "…", column "scroe"'
