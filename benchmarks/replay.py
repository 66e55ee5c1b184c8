"""A simulated year of daily runs with one record of sent mail, in which everything happens once.

The runs go through ``reportgen.summary`` and the record. Only the PDF and the mail server are left out.
"""

import datetime
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen
from benchmarks.simulated import met, print_table
from reportgen.analysis.stats.probability_curve import sigmoid
from reportgen.delivery.identity import Identity
from reportgen.delivery.send import note_run
from reportgen.report.summary.remembered import run_of
from reportgen.sections.summary.wording import SummaryWording

START, WEEKS, CASES_A_DAY, WAIT = datetime.date(2026, 1, 5), 52, 300, 7
SETTINGS = {
    **{"label": "y", "score": "p", "date": "day", "segment": "region", "title": "Model", "currency": "USD"},
    **{"payoff": "tp=-100,fp=-100,fn=-500", "maturity_days": WAIT},
}
MOST_FALSE_ALERTS, HALF_A_YEAR = 0.05, 26


def day(week, weekday=0):
    return START + datetime.timedelta(7 * week + weekday)


# The first day of each threshold. Until the new model they are only edited; then ``policies`` lists them.
THRESHOLDS = {day(0): 0.5, day(6, 2): 0.2, day(34): 0.53, day(40): 1.1, day(41): 0.53, day(48, 2): 0.45}
NEW_MODEL, REVIEWED_ONLY, HOLIDAYS = day(34), day(44), [day(19, 3), day(19, 4)]
OUTAGE = (day(24, 6), day(26))
# By the week that a mail reports on: the event, and the words that its subject must have.
EVENTS = {
    6: ("The threshold is edited on a Wednesday", "a new threshold since Feb 18"),
    10: ("A day has no scores", "were not scored on Mar 18"),
    13: ("A day is missing", "holds no cases on Apr 7"),
    16: ("A day's scores are all 0", "the same score on Apr 30"),
    19: ("Two listed holidays have no cases", "on track"),
    22: ("A day's rows come twice", "rows are repeated on Jun 10"),
    25: ("Nine days with no run hide a missing day", "holds no cases on Jun 23"),
    30: ("One region's scores collapse", "failing where region is “A”"),
    34: ("A new model scores on another scale", "a new model since Aug 31"),
    40: ("The threshold is above every score", "no case was flagged"),
    41: ("That threshold is put back", "under the former policy"),
    48: ("A new threshold while only reviewed cases have outcomes", "a new threshold since Dec 9"),
}
# The weeks whose cases are not ordinary. Their outcomes are judged a week later.
DISTURBED = (10, 13, 16, 22, 24, 29, 40)


def simulate(random, noise=lambda week: 0.0):
    """With ordinary movement between weeks. ``noise`` is the share of a week's scores that are another's."""
    parts = []
    for week in range(WEEKS):
        size, mix, risk = random.normal(0, (0.1, 0.05, 0.08))
        rows = random.poisson(7 * CASES_A_DAY * np.exp(size))
        truth = random.normal(-2.8 + mix, 1.55, rows)
        part = {
            "day": np.datetime64(day(week)) + random.integers(7, size=rows),
            "odds": np.where(random.random(rows) < noise(week), np.roll(truth, 1), truth),
            "y": 1.0 * (random.random(rows) < sigmoid(truth + risk)),
            "region": random.integers(6, size=rows),
        }
        parts.append(pd.DataFrame(part))
    frame = pd.concat(parts, ignore_index=True)
    return frame.assign(p=sigmoid(frame.odds).round(5), region=np.array(list("ABCDEF"))[frame.region])


def with_events(frame):
    def on(*days):
        return frame.day.isin(pd.to_datetime(list(days)))

    def since(first):
        return frame.day >= pd.Timestamp(first)

    p = frame.p.mask(since(NEW_MODEL), sigmoid(frame.odds + 1.5).round(5))
    p = p.mask(on(day(10, 2))).mask(on(day(16, 3)), 0.0)
    p = p.mask(since(day(29)) & ~since(day(30)) & (frame.region == "A"), p / 100)
    in_force = pd.to_datetime(list(THRESHOLDS)).searchsorted(frame.day, "right") - 1
    frame = frame.assign(p=p, flagged=p >= np.array(list(THRESHOLDS.values()))[in_force])
    frame["y"] = frame.y.mask(since(REVIEWED_ONLY) & ~frame.flagged)
    return pd.concat(
        [frame[~on(day(13, 1), day(24, 1), *HOLIDAYS)], frame[on(day(22, 2))]], ignore_index=True
    )


def policy_settings(today):
    begun = {since: threshold for since, threshold in THRESHOLDS.items() if since <= today}
    if today < NEW_MODEL:
        return {"current_threshold": [*begun.values()][-1]}
    entries = [{"since": since, "threshold": threshold} for since, threshold in begun.items()]
    return {"policies": [each | {"model": "v2"} if each["since"] == NEW_MODEL else each for each in entries]}


def run(frame, today, **settings):
    """A summary of the rows as they stood on that morning."""
    rows = frame[frame.day < pd.Timestamp(today)]
    pending = rows.day >= pd.Timestamp(today - datetime.timedelta(WAIT))
    return reportgen.summary(rows.assign(y=rows.y.mask(pending)), as_of=today, **SETTINGS, **settings)


def replay(frame, days):
    """Each week's mail, and how many matured figures were printed and how many differed from before."""
    mails, figures, counts = {}, {}, Counter()
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "sent.sqlite")
        email = {"host": "localhost", "sender": "a@example.com", "to": "b@example.com", "record": record}
        for today in days:
            report = run(frame, today, email=email, holidays=HOLIDAYS, **policy_settings(today))
            note_run(record, Identity(SETTINGS["title"]), run_of(report.results, mailed=True))
            mails.setdefault((today - START).days // 7 - 1, report)
            for period in report.to_dict()["periods"]:
                if period["findings"]:
                    counts["repeated"] += period["period"] in figures
                    counts["changed"] += figures.setdefault(period["period"], period) != period
    return mails, counts


def true_gain(frame, period):
    rows = frame[frame.day.between(*pd.to_datetime([period.span.first_day, period.span.last_day]))]
    rows = rows[rows.p.notna()]
    rival = {"default": rows.p >= 0.5, "flag_none": False, "flag_all": True}[period.against_name]
    # Only where the two differ is an outcome needed.
    return ((500 * rows.y.fillna(0) - 100) * (1 * rows.flagged - 1 * rival)).sum()


def is_true(frame, week, report):
    """Whether the subject names the week's event, and its money is what the rows give."""
    r, subject = report.results, report.subject
    if week in EVENTS and EVENTS[week][1] not in subject:
        return False
    if r.judged is None or r.judged.findings.gain is None or r.status in ("alert", "review"):
        return True
    gain = true_gain(frame, r.losing or r.judged)
    if r.behind and not r.losing:
        since = (each for each in r.periods if each.span.number >= r.behind.first.number and each.findings)
        gain = sum(true_gain(frame, x) for x in since if x.is_sound and x.against_name == r.against_name)
    stated = not gain or SummaryWording(report.settings).earned(gain) in subject
    return stated and not (gain < 0 and "on track" in subject)


def run_days(*, daily):
    days = (day(0, offset) for offset in range(7, 7 * WEEKS + 1))
    needed = {*THRESHOLDS, OUTAGE[1] + datetime.timedelta(1)}
    running = (each for each in days if not OUTAGE[0] <= each <= OUTAGE[1])
    return [each for each in running if daily or each.weekday() == 0 or each in needed]


def years(count, random):
    """The first year is run daily. The others are run on Mondays, and on the days of an edit."""
    totals, named, alerts = Counter(), Counter(), Counter()
    for year in range(count):
        frame = with_events(simulate(random))
        days = run_days(daily=not year)
        mails, counts = replay(frame, days)
        totals.update(counts, runs=len(days), mails=len(mails))
        for week, report in mails.items():
            true = is_true(frame, week, report)
            totals["true"] += true
            totals["proposals"] += report.status == "review"
            named[week] += true
            if not true:
                print(f"Year {year + 1}, week {week + 1}: {report.subject}")
            if week not in EVENTS and not {week, week - 1} & set(DISTURBED):
                totals.update(ordinary=1, alerts=report.needs_attention)
                alerts.update(report.results.alert_kinds)
    rows = ([event, f"“{words}”", f"{named[week]} of {count}"] for week, (event, words) in EVENTS.items())
    print_table(
        f"Events in {count} years of {totals['runs']} runs", ["Event", "The subject says", "Years"], rows
    )
    share = totals["alerts"] / totals["ordinary"]
    print(
        f"\n- True subjects: {totals['true']} of {totals['mails']}: {met(totals['true'] == totals['mails'])}."
    )
    print(f"- Matured weeks printed again: {totals['repeated']:,}; changed: {totals['changed']}.")
    print(f"- Ordinary weeks that alert: {totals['alerts']} of {totals['ordinary']}, {share:.1%}: ", end="")
    print(f"{met(share <= MOST_FALSE_ALERTS)}. By kind: {dict(alerts)}.")
    print(f"- Subjects that propose a review: {totals['proposals']}.")


def slow_decay(count, random):
    """A share of the scores turns to noise, evenly over the year, until the AUC is 0.71 in place of 0.84."""
    delays = []
    for _ in range(count):
        frame = simulate(random, lambda week: 0.38 * week / WEEKS)
        reports = (run(frame, day(week), current_threshold=0.2) for week in range(10, WEEKS + 1))
        found = (week for week, each in enumerate(reports, 10) if "decay" in each.results.alert_kinds)
        delays.append(next(found, np.inf))
    early = sum(each <= HALF_A_YEAR for each in delays)
    print(
        f"- A slow decay alerts after these weeks: {sorted(delays)}; within half a year, {early} of {count}."
    )


def main(count=3, seed=0):
    random = np.random.default_rng(seed)
    years(count, random)
    slow_decay(2 * count, random)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
