"""What the record remembers from one run to the next, through a real mail server."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from reportgen import InputError
from reportgen.report.summary.report import Summary
from tests.delivery.test_record import FORMAT_1, create
from tests.weeks import THRESHOLD, summary, weeks

FORMAT_2 = Path(__file__).with_name("record_format_2.sql").read_text()
WEEKS = weeks(8, 700)
pytestmark = pytest.mark.external


@pytest.fixture
def server(mail_server):
    return mail_server()


@pytest.fixture
def job(server, record, monkeypatch):
    """A summary that shares the record. The attachment plays no part here, and is slow to make."""
    monkeypatch.setattr(Summary, "to_pdf", lambda self: b"%PDF-")

    def make(as_of, frame=WEEKS, send=True, **changes):
        report = summary(frame, as_of=as_of, title="claims", email=server.settings(record=record), **changes)
        assert not send or report.send().complete
        return report

    return make


def rows(record, query):
    with closing(sqlite3.connect(record)) as connection:
        return connection.execute(query).fetchall()


def test_an_edited_threshold_counts_as_a_stated_history_does(job, record):
    for day, threshold in (("14", 0.1), ("15", 0.1), ("16", THRESHOLD), ("21", THRESHOLD)):
        edited = job(f"2026-12-{day}", current_threshold=threshold)
    policies = [{"since": "2026-12-14", "threshold": 0.1}, {"since": "2026-12-16", "threshold": THRESHOLD}]
    stated = summary(WEEKS, as_of="2026-12-21", policies=policies)
    assert edited.to_dict()["periods"] == stated.to_dict()["periods"]
    assert "a new threshold since Dec 16" in edited.subject
    # A run for a past day, with today's settings, rewrites nothing.
    again = job("2026-12-15")
    assert again.results.now.policy.threshold == 0.1
    assert rows(record, "SELECT first_seen, last_seen FROM policy ORDER BY 1") == [
        ("2026-12-14", "2026-12-15"),
        ("2026-12-16", "2026-12-21"),
    ]


def test_a_change_between_runs_that_are_days_apart_is_dated_with_a_warning(job):
    job("2026-12-14", current_threshold=0.1)
    assert "may have begun as early as Dec 14" in job("2026-12-18").to_mail_html()
    assert "may have begun as early as Dec 14" in job("2026-12-21").to_mail_html()


def test_a_threshold_that_is_corrected_on_its_first_day_never_held(job, record):
    job("2026-12-14", current_threshold=0.5)
    assert job("2026-12-14").results.now.policy.threshold == THRESHOLD
    assert len(rows(record, "SELECT * FROM policy")) == 1


def test_a_preview_reads_the_record_and_leaves_it_alone(job, record):
    job("2026-12-14", current_threshold=0.1)
    before = record.read_bytes()
    assert job("2026-12-21", send=False).results.now.policy.threshold == 0.1
    assert record.read_bytes() == before


def test_a_proposal_is_the_subject_once(job):
    first, rerun, second = (job(f"2026-12-{day}", current_threshold=0.3) for day in (21, 22, 28))
    assert first.status == rerun.status == "review"
    assert second.status != "review" and "proposed on Dec 21 is still open" in second.to_mail_html()


def test_a_proposal_that_was_held_back_has_not_been_made(job, server):
    job("2026-12-21", current_threshold=0.3, only_alerts=True)
    assert not server.connections
    report = job("2026-12-28", current_threshold=0.3)
    assert report.status == "review" and not report.results.missed


def test_the_mail_after_an_outage_covers_what_was_missed(job):
    frame = WEEKS[WEEKS.day != "2026-12-16"]
    job("2026-12-14", frame, maturity_days=7)
    report = job("2026-12-29", frame, maturity_days=7)
    assert [each["period"] for each in report.to_dict()["missed"]] == ["2026-W50", "2026-W51"]
    assert "the data holds no cases on Dec 16" in report.subject
    page = report.to_mail_html()
    assert (
        "No mail covered the week of Dec 14" in page and "outcomes of the week of Dec 7 were checked" in page
    )
    assert not job("2027-01-04", frame, maturity_days=7).results.missed


def test_a_mail_that_reached_nobody_has_covered_nothing(job, server, record, mail_server):
    job("2026-12-14")
    refused = server.settings(record=record, username="nobody", retries=0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPORTGEN_SMTP_PASSWORD", "wrong")
        assert not summary(WEEKS, as_of="2026-12-21", title="claims", email=refused).send().complete
    assert [each.now.span.key for each in job("2026-12-28").results.missed] == ["2026-W51"]


def test_a_reference_holds_when_old_rows_are_dropped(job):
    frame = WEEKS.assign(fraud=WEEKS.fraud.mask((WEEKS.day < "2026-12-07") & (WEEKS.index % 2 == 0), 1.0))
    payoff, recent = "tp=-120,fp=-120,fn=-900", frame[frame.day >= "2026-12-07"]
    sent = job("2026-12-21", frame, payoff=payoff).results.now
    assert summary(recent, as_of="2026-12-21", payoff=payoff).results.against_name != sent.against_name
    assert job("2026-12-28", recent, payoff=payoff).results.periods[-2].findings.gain == sent.findings.gain


def test_format_1_is_migrated_whole(job, record, server):
    create(record, FORMAT_1)
    before, later = rows(record, "SELECT * FROM delivery"), weeks(8, 700)
    later["day"] += np.timedelta64(14, "D")
    assert job("2027-01-18", later, send=False) and rows(record, "PRAGMA user_version") == [(1,)]
    report = job("2027-01-18", later)
    # The old rows show that the week after 2026-W53 had no mail.
    assert [each.now.span.key for each in report.results.missed] == ["2027-W01"]
    assert rows(record, "PRAGMA user_version") == [(2,)]
    assert rows(record, "SELECT * FROM delivery WHERE period = '2026-W53'") == before
    assert json.loads(rows(record, "SELECT policy FROM policy")[0][0])["threshold"] == THRESHOLD


def test_a_stored_record_in_format_2_is_obeyed(job, record, server):
    create(record, FORMAT_2)
    assert job("2026-12-21", current_threshold=0.3) and not server.connections
    results = job("2027-01-04", current_threshold=0.3).results
    assert [each.policy.threshold for each in results.periods[-5:]] == [0.5, 0.5, 0.3, 0.3, 0.3]
    assert [each.now.span.key for each in results.missed] == ["2026-W52"]
    assert results.review.proposed_on.isoformat() == "2026-12-21"
    assert results.periods[-4].against_name == "flag_none"


def test_a_damaged_record_is_named(job, record):
    create(record, FORMAT_2 + "UPDATE policy SET policy = '{}';")
    with pytest.raises(InputError, match="is damaged"):
        job("2027-01-04")
