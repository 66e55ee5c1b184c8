"""Against a real server, which these tests start on a socket of their own."""

import getpass
import subprocess
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest
import sqlalchemy as sa

import reportgen
from reportgen import InputError
from reportgen.inputs import source
from reportgen.inputs.engines import database
from tests.inputs.engines.checks import BASE, BY_AMOUNT, SCENARIOS, assert_as_in_memory

pytestmark = pytest.mark.external
COLUMNS = """
    label tinyint, score double, low32 float, amount decimal(12, 2), weight double, times int,
    region varchar(9), at datetime
"""


@pytest.fixture(scope="module")
def rows(table):
    """With zeros among the scores and amounts, regions that a collation confuses, and no NaN or zone."""
    frame = table.to_pandas()
    frame.loc[::50, "score"] = frame.loc[::70, "amount"] = 0
    frame.loc[::9, "region"] = "nörth"
    frame["at"] = frame["at"].dt.tz_localize(None)
    rows = pa.Table.from_pandas(frame)
    return rows.set_column(0, "label", pc.cast(rows["label"], pa.int64()))


@pytest.fixture(scope="module")
def url(program, rows):
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        install = [program("mariadb-install-db"), *options, "--auth-root-authentication-method=normal"]
        subprocess.run(install, check=True, capture_output=True)
        serve = [program("mariadbd"), *options, "--skip-networking", f"--socket={socket}"]
        with subprocess.Popen(serve, stderr=subprocess.DEVNULL) as server:
            try:
                while not socket.exists():
                    assert server.poll() is None
                    time.sleep(0.1)
                address = f"mariadb+pymysql://root@localhost/test?unix_socket={socket}"
                with sa.create_engine(address, poolclass=sa.NullPool).begin() as connection:
                    connection.exec_driver_sql(f"CREATE TABLE cases ({COLUMNS}) CHARSET utf8mb4")
                    cells = [tuple(row.values()) for row in rows.to_pylist()]
                    connection.exec_driver_sql(f"INSERT INTO cases VALUES ({', '.join(['%s'] * 8)})", cells)
                yield address
            finally:
                server.kill()


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_table_gives_the_counts_of_the_rows(name, url, rows):
    settings = BASE | SCENARIOS[name]
    report = reportgen.analyze(url, table="cases", **settings)
    assert "counted in MariaDB, in" in report.notices[0]
    assert_as_in_memory(report, rows, **settings)


@pytest.mark.parametrize("reader", [database.MySql, database.OtherDatabase])
def test_a_zero_is_not_missing(reader, url, rows, monkeypatch):
    monkeypatch.setattr(database, "MySql", reader)
    if reader is database.OtherDatabase:
        monkeypatch.setattr(source, "_TESTED", ())
    report = reportgen.analyze(url.replace("mariadb", "mysql", 1), table="cases", **BASE, payoff=BY_AMOUNT)
    assert report.results.data.lowest_score == 0
    assert_as_in_memory(report, rows, **BASE, payoff=BY_AMOUNT)


def test_text_is_not_cast_to_a_score(url):
    with pytest.raises(InputError, match="'score' of the query holds text"):
        reportgen.analyze(url, query="SELECT label, CAST(score AS char) AS score FROM cases", **BASE)
