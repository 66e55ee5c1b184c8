"""A database that is not counted in. SQLite's driver stands in for it, under another name."""

import sqlite3
from contextlib import closing

import pandas as pd
import sqlalchemy as sa

import reportgen
from tests.scored_files import write_scores


def test_the_columns_in_use_are_fetched_with_plain_sql(tmp_path):
    sa.dialects.registry.register("other", "sqlalchemy.dialects.sqlite.pysqlite", "dialect")
    write_scores(tmp_path / "scores.csv", rows=1500)
    frame = pd.read_csv(tmp_path / "scores.csv").assign(unused="x")
    with closing(sqlite3.connect(tmp_path / "scores.db")) as connection:
        frame.to_sql("scored", connection, index=False)
    sent = []

    def listen(connection, cursor, statement, *_):
        sent.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", listen)
    try:
        found = reportgen.analyze(f"other:///{tmp_path / 'scores.db'}", table="scored", payoff="fp=-1,fn=-9")
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", listen)
    assert found.to_dict()["policies"] == reportgen.analyze(frame, payoff="fp=-1,fn=-9").to_dict()["policies"]
    assert "counted them in memory" in found.to_json()
    assert not any("GROUP BY" in each or '"scored"' in each for each in sent if "FROM scored" in each)
    (whole,) = [each for each in sent if "FROM scored" in each and "LIMIT" not in each]
    assert whole.partition("FROM")[0].count("numbered.") == 2
