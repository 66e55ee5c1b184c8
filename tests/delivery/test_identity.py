"""A report is known again after its settings file has moved, and is not taken for another."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from reportgen.delivery.identity import Identity, record_beside
from reportgen.delivery.outcome import Outcome
from reportgen.delivery.record import held_record

A, WEEK = "a@example.com", "2026-W53"
SHARED = Path("sent.sqlite")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sends(file, record=None, title="Claims", period=WEEK):
    file = Path(file).absolute()
    with held_record(record or record_beside(file), Identity(title, file), period) as rows:
        owed = rows.earlier(A) is None
        if owed:
            rows.write([Outcome(A, "sent")], "<1@example.com>")
    return owed


def settings_in(folder):
    Path(folder).mkdir(parents=True)
    Path(folder, "report.toml").touch()
    return Path(folder, "report.toml")


def point(link, target):
    Path(link).unlink(missing_ok=True)
    Path(link).symlink_to(target)


def config_map(number):
    shutil.rmtree(f"config/..{number - 1}", ignore_errors=True)
    settings_in(f"config/..{number}")
    point("config/..data", f"..{number}")
    point("config/report.toml", "..data/report.toml")
    return "config/report.toml"


def release(number):
    shutil.rmtree(f"app/releases/{number - 2}", ignore_errors=True)
    settings_in(f"app/releases/{number}/conf")
    point("app/current", f"releases/{number}")
    return "app/current/conf/report.toml"


def release_as_working_folder(number):
    return Path(release(number)).resolve()


def renamed_target(number):
    Path(f"report-{number}.toml").touch()
    point("report.toml", f"report-{number}.toml")
    return "report.toml"


@pytest.mark.parametrize("title", ["Claims", None])
@pytest.mark.parametrize("record", [SHARED, None])
@pytest.mark.parametrize("deploy", [config_map, release, release_as_working_folder, renamed_target])
def test_a_period_is_sent_once_over_many_deployments(deploy, record, title):
    assert [sends(deploy(number), record, title) for number in range(4)] == [True, False, False, False]
    assert sends(deploy(4), record, title, "2027-W01")


@pytest.mark.parametrize(
    ("deploy", "record", "name"),
    [
        (config_map, SHARED, "config/..0/report.toml"),
        (release, SHARED, "app/releases/0/conf/report.toml"),
        (release, None, "report.toml"),
    ],
)
def test_a_stored_row_under_a_former_real_path_counts(deploy, record, name):
    file = Path(deploy(0))
    with closing(sqlite3.connect(record or record_beside(file))) as stored, stored:
        stored.executescript(Path(__file__).with_name("record_format_1.sql").read_text())
        row = (f"{name}: Claims", WEEK, A)
        stored.execute("INSERT INTO delivery VALUES (?, ?, ?, 'sent', '', 'never', '', '2027-01-04')", row)
    assert not sends(deploy(1), record) and not sends(deploy(2), record)


@pytest.mark.parametrize("record", [SHARED, None])
@pytest.mark.parametrize("links", [{}, {"model1": "all/model1"}, {"eu": "all/model1", "us": "all/model2"}])
def test_reports_in_neighbouring_folders_are_each_sent(record, links):
    first, second = settings_in("all/model1"), settings_in("all/model2")
    for link, target in links.items():
        point(link, target)
    assert [sends(file, record) for file in (second, first, second, first)] == [True, True, False, False]


def test_another_title_or_file_name_is_another_report():
    assert sends(config_map(0), SHARED) and sends(config_map(1), SHARED, "Loans")
    assert sends(config_map(2), SHARED, None) and sends("other.toml", SHARED)


@pytest.mark.parametrize("record", [SHARED, None])
def test_a_file_is_the_same_by_any_path(record):
    file = settings_in("real/deep")
    point("link.toml", file)
    point("short", "real/deep")
    paths = ["short/../deep/report.toml", "link.toml", file]
    assert [sends(path, record) for path in paths] == [True, False, False]


def test_a_failed_resend_is_not_hidden_by_a_row_under_a_former_name():
    sends(release_as_working_folder(0), SHARED)
    with held_record(SHARED, Identity("Claims", release_as_working_folder(1)), WEEK) as rows:
        rows.write([Outcome(A, "failed", "451 Later", "soon")], "<2@example.com>")
        assert rows.earlier(A).state == "failed"
