"""Against a real server, which these tests start on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import traceback
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

import reportgen
from reportgen import InputError
from reportgen.inputs.engines.aggregate import Aggregate
from reportgen.inputs.load import open_cases
from reportgen.settings import Settings
from tests.inputs.engines.checks import BASE, BY_AMOUNT, PAYOFF, SCENARIOS, assert_as_in_memory
from tests.report import rules

pytestmark = pytest.mark.external
PASSWORD = "hunter2-s3cret"
COLUMNS = """
    label int, score float8, low32 real, amount numeric, weight float8, times int, region text, at timestamptz
"""


@pytest.fixture(scope="module")
def url(program, table):
    import psycopg

    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    programs = debian[-1] if debian else Path(program("initdb")).parent
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(name, *arguments):
            command = [programs / name, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        run("initdb", "-U", "analyst", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off -c timezone=Asia/Tokyo"
        run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        try:
            address = f"postgresql://analyst:{PASSWORD}@127.0.0.1:{port}/postgres"
            with psycopg.connect(address) as connection, connection.cursor() as cursor:
                cursor.execute(f"CREATE TABLE cases ({COLUMNS})")
                with cursor.copy("COPY cases FROM STDIN") as copy:
                    for row in table.to_pylist():
                        copy.write_row(list(row.values()))
                cursor.execute('CREATE SCHEMA "Risk"; CREATE SEQUENCE visits')
                cursor.execute(
                    'CREATE VIEW "Risk"."a""; b" AS SELECT label = 1 AS label, score AS "p""%s :x" FROM cases'
                )
            yield address
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_table_gives_the_counts_of_the_rows(name, url, table):
    settings = BASE | SCENARIOS[name]
    report = reportgen.analyze(url, table="cases", **settings)
    assert "counted in PostgreSQL, in" in report.notices[0]
    assert_as_in_memory(report, table, **settings)


def test_a_query_and_quoted_names(url, table):
    query = "SELECT label::text, score FROM cases WHERE coalesce(region, '') NOT LIKE '%:x%';"
    for source in ({"query": query}, {"table": 'risk.a"; b', "score": 'p"%s :x'}):
        report = reportgen.analyze(url.replace("postgresql", "postgres", 1), **source, payoff=PAYOFF)
        assert report.threshold == reportgen.analyze(table, **BASE, payoff=PAYOFF).threshold


def test_rows_in_memory_keep_their_types(url, table):
    settings = BASE | SCENARIOS["no payoff, low, float32"] | {"payoff": BY_AMOUNT, "current_threshold": 0.7}
    report = reportgen.analyze(url, table="cases", engine="memory", **settings)
    assert report.to_dict()["policies"] == reportgen.analyze(table, **settings).to_dict()["policies"]


@pytest.mark.parametrize("timezone", ["CET", "EET", "WET", "MET", "EST", "EST5EDT", "UTC", "Etc/GMT+5"])
def test_a_zone_is_never_taken_for_an_abbreviation(timezone, url):
    first = datetime(2026, 7, 1, tzinfo=UTC)
    for hour in (3, 4, 21, 22, 23):
        at = first.replace(hour=hour, minute=30)
        query = f"SELECT label, score, timestamptz '{at}' AS at FROM cases LIMIT 900"
        settings = Settings.read(BASE | {"query": query, "date": "at", "timezone": timezone})
        with open_cases(url, settings) as counted:
            days = set(counted.cases.date.astype("datetime64[D]").tolist())
        assert days == {at.astimezone(ZoneInfo(timezone)).date()}


@pytest.mark.parametrize("engine", ["auto", "memory"])
def test_values_that_python_cannot_hold_matter_only_in_a_column_in_use(engine, url):
    odd = [
        *(f"'{sign}infinity'::{kind}" for sign in ("", "-") for kind in ("date", "timestamp", "timestamptz")),
        *("'infinity'::numeric", "'NaN'::numeric", "'0044-03-15 BC'::date", "'24:00'::time"),
        *("tstzrange(now(), 'infinity')", "ARRAY['infinity'::date]", "'170000000 years'::interval"),
    ]
    columns = ", ".join(f"{value} AS odd{at}" for at, value in enumerate(odd))
    query = f"SELECT label, score, {columns} FROM cases LIMIT 2000"
    plain = reportgen.analyze(url, query="SELECT label, score FROM cases LIMIT 2000", **BASE)
    assert reportgen.analyze(url, query=query, engine=engine).results.data.rows == plain.results.data.rows
    with pytest.raises(InputError, match=r"'odd2'.*infinity"):
        reportgen.analyze(url, query=query, engine=engine, date="odd2", **BASE)


def test_the_transaction_is_read_only(url):
    with pytest.raises(InputError, match="read-only transaction"):
        reportgen.analyze(url, query="SELECT label, score * nextval('visits') AS score FROM cases")


def test_rows_added_meanwhile_are_not_seen(url, table, monkeypatch):
    import psycopg

    sharpen = Aggregate.sharpen
    with psycopg.connect(url, autocommit=True) as writer:
        writer.execute("CREATE TABLE growing AS SELECT label, score FROM cases")

        def add_then_sharpen(self, printed):
            writer.execute("INSERT INTO growing VALUES (1, 0.5)")
            return sharpen(self, printed)

        monkeypatch.setattr(Aggregate, "sharpen", add_then_sharpen)
        assert_as_in_memory(reportgen.analyze(url, table="growing"), table, **BASE)


def test_a_query_whose_rows_change_is_refused(url):
    with pytest.raises(InputError, match="changed between two readings"):
        reportgen.analyze(url, query="SELECT label, score FROM cases WHERE random() < 0.5")


def test_text_is_not_cast_to_a_score(url):
    with pytest.raises(InputError, match=r"'score' of the query holds text.* Cast it"):
        reportgen.analyze(url, query="SELECT label, score::text FROM cases")


@pytest.mark.parametrize(
    ("password", "query", "message"),
    [
        (f"{PASSWORD}x", "TABLE cases", "password authentication failed"),
        (f"a@{PASSWORD}", "TABLE cases", "%40"),
        (PASSWORD, f"SELECT * FROM cases WHERE label = '{PASSWORD[::-1]}'", "invalid input syntax"),
        (PASSWORD, f"SELECT scroe, '{PASSWORD[::-1]}' FROM cases", 'column "scroe" does not exist'),
    ],
)
def test_errors_hold_no_secret(password, query, message, url):
    with pytest.raises(InputError, match=message) as error:
        reportgen.analyze(url.replace(PASSWORD, password), query=query)
    shown = "".join(traceback.format_exception(error.value))
    assert PASSWORD not in shown and PASSWORD[::-1] not in shown


def test_the_command_shows_no_secret(url, tmp_path):
    query = "SELECT label, score FROM cases WHERE 'k3y' <> ''"
    outputs = ["-o", "{name}.json", "-o", "{name}.html"]
    command = [sys.executable, "-m", "reportgen", "memo", url, "--query", query, *outputs]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    shown = done.stdout + done.stderr + "".join(path.name + path.read_text() for path in tmp_path.iterdir())
    assert "PostgreSQL" in shown and PASSWORD not in shown and "k3y" not in shown


@pytest.mark.parametrize("name", rules.RULES)
def test_a_rule_in_sql_gives_the_actions_of_apply(url, name):
    import psycopg
    from psycopg.sql import SQL, Identifier

    def run(frame, expression):
        types = {"float32": "real", "float64": "float8", "int64": "int"}
        columns = [
            SQL("{} {}").format(Identifier(key), SQL(types[str(kind)])) for key, kind in frame.dtypes.items()
        ]
        with psycopg.connect(url) as connection, connection.cursor() as cursor:
            cursor.execute(SQL("CREATE TEMPORARY TABLE fresh ({})").format(SQL(", ").join(columns)))
            with cursor.copy("COPY fresh FROM STDIN") as copy:
                for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
                    copy.write_row(row)
            return [row[0] for row in cursor.execute(f"SELECT {expression} FROM fresh ORDER BY position")]

    rules.check_against_apply(name, run)
