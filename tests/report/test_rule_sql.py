"""``-o rule.sql`` picks the cases that ``apply`` does. PostgreSQL's turn is in its engine's tests."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

import reportgen
from tests.report.rules import RULES, cases, check_against_apply


def in_sqlite(frame, expression):
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("cases", connection)
        return [row[0] for row in connection.execute(f"SELECT {expression} FROM cases ORDER BY position")]


def in_duckdb(frame, expression):
    with duckdb.connect() as connection:
        connection.register("cases", frame)
        return [
            row[0] for row in connection.sql(f"SELECT {expression} FROM cases ORDER BY position").fetchall()
        ]


@pytest.mark.parametrize("run", [in_sqlite, in_duckdb])
@pytest.mark.parametrize("name", RULES)
def test_the_sql_gives_the_actions_of_apply(name, run):
    check_against_apply(name, run)


def test_a_pick_by_lot_is_refused_and_nothing_is_written(tmp_path):
    report = reportgen.analyze(cases(0), label="label", score="noise", payoff="fp=-1,fn=-90", capacity="10%")
    with pytest.raises(reportgen.InputError, match="cannot be written as SQL"):
        report.save(tmp_path / "memo.json", tmp_path / "rule.sql")
    assert not list(tmp_path.iterdir())
