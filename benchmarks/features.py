"""Each feature as a multiple of the plain memo: ``python -m benchmarks.features [ROWS ...]``.

The command is timed as a whole process, from a Parquet file to the document. Python is timed from a pandas
frame in memory to the figures, and on to the document, with the imports that these need. Its memory includes
the frame. Each time is the median of three runs; the plain memo's is that of seven.
"""

import math
import sys
from dataclasses import dataclass, field
from itertools import pairwise

from benchmarks.simulated import met, print_table
from benchmarks.timing import PAYOFF, REPORTGEN, in_turns, prepare, python, simulate, write_parquet

SIZES = (10_000, 1_000_000, 10_000_000)
MOST_MEMOS, MOST_MEGABYTES = 2, 1500
MEMO = {"label": "label", "score": "score", "payoff": PAYOFF, "capacity": "10%"}
MODELS = ["score", "score2", "score3", "score4", "score5"]
AMOUNTS = "tp=-120,fp=-120,fn=-amount"
CAMPAIGN = {
    "payoff": "tp=margin*amount",
    "assumptions": "margin=60%,offer=40",
    "success_rate": "30%",
    "action_cost": "offer+5",
    "budget": 200_000,
    "volume": 50_000,
    "capacity": None,
}
ACTIONS = (
    "approve={{positive={miss}}},review={{positive=-120,negative=-120,capacity='10%'}},"
    "decline={{negative=-600}}"
)
PLAIN = "Plain memo"


@dataclass(frozen=True)
class Feature:
    """A report: ``settings`` are added to the plain memo's, and None takes one away."""

    columns: tuple[str, ...] = ()
    settings: dict = field(default_factory=dict)
    # How many models, or memos, share the time.
    models: int = 1
    verb: str = "memo"
    output: str = "memo.pdf"

    @property
    def given(self):
        return {name: value for name, value in (MEMO | self.settings).items() if value is not None}

    def arguments(self, data):
        options = (
            f"--{name.replace('_', '-')}={value}"
            for name, values in self.given.items()
            for value in (values if isinstance(values, list) else [values])
        )
        return self.verb, data, *options, "-o", self.output

    def steps(self):
        if "each" in self.settings:
            written = f"reportgen.write_memos(frame, {self.output!r}, **{self.given!r})"
            return (f"assert not any(each.error for each in {written})",)
        function = "analyze" if self.verb == "memo" else self.verb
        return f"report = reportgen.{function}(frame, **{self.given!r})", f"report.save({self.output!r})"


@dataclass(frozen=True)
class Sequel:
    """A step that starts from the file of the feature before it, and from the same data."""

    columns: tuple[str, ...]
    command: str
    call: str
    models: int = 1

    def arguments(self, data):
        return [word.format(data=data) for word in self.command.split()]

    def steps(self):
        return (self.call,)


def features(rows):
    weekly = {"date": "day", "period": "week", "volume": rows // 52, "capacity": max(rows // 520, 1)}
    summary = {"date": "day", "current_threshold": 0.2, "as_of": "2027-01-04", "history": 51}
    judged = {"score": MODELS[:2], "date": "day", "split_date": "2026-07-01", "gates": "min_auc=0.7"}
    return {
        PLAIN: Feature(),
        "Plain memo, JSON": Feature(output="memo.json"),
        "`apply`": Sequel(
            (), "apply memo.json {data} -o queue.csv", "reportgen.apply('memo.json', frame, 'queue.csv')"
        ),
        "Business review of a quarter": Sequel(
            ("day",),
            f"summary {{data}} --policy memo.json --label label --date day --payoff {PAYOFF} --every quarter "
            "--as-of 2027-01-04 -o review.pdf",
            f"reportgen.summary(frame, policy='memo.json', label='label', date='day', payoff={PAYOFF!r}, "
            "every='quarter', as_of='2027-01-04').save('review.pdf')",
        ),
        "Amounts": Feature(("amount",), {"payoff": AMOUNTS, "capacity": None}),
        "Amounts and a capacity": Feature(("amount",), {"payoff": AMOUNTS}),
        "Named assumptions and a budget": Feature(("amount",), CAMPAIGN),
        "Three actions": Feature(
            (), {"payoff": None, "capacity": None, "actions": ACTIONS.format(miss=-2400)}
        ),
        "Three actions and amounts": Feature(
            ("amount",), {"payoff": None, "capacity": None, "actions": ACTIONS.format(miss="'-amount'")}
        ),
        "Lending preset, with a swap set": Feature((), {"preset": "lending", "current_threshold": 0.2}),
        "Weights": Feature(("weight",), {"weight": "weight"}),
        "Groups of about five": Feature(("customer",), {"group": "customer"}),
        "Groups named in text": Feature(("customer_name",), {"group": "customer_name"}),
        "Outcomes joined on an id": Feature(("id",), {"id": "id", "outcomes": "outcomes.parquet"}),
        "Five models": Feature(tuple(MODELS[1:]), {"score": MODELS}, models=5),
        "50 segments": Feature(("region",), {"segment": "region"}),
        "Baseline": Feature(("score3",), {"baseline": "score3"}),
        "Dates": Feature(("day",), {"date": "day"}),
        "Dated periods": Feature(("day",), weekly),
        "Summary of 52 weeks": Feature(("day",), summary, verb="summary", output="summary.eml"),
        "Approval": Feature(verb="approval", output="approval.pdf"),
        "Approval, two models, out of time": Feature(("score2", "day"), judged, 2, "approval", "judged.pdf"),
        "`verify` of that": Sequel(
            ("score2", "day"),
            "verify judged.pdf --data {data}",
            "assert reportgen.verify('judged.pdf', frame).ok",
            models=2,
        ),
        "Approval with groups, grades and features": Feature(
            ("day", "branch", "amount"),
            {
                "date": "day",
                "split_date": "2026-07-01",
                "segment": "branch",
                "approval": "score_bands=0.02,0.1,features=amount",
            },
            verb="approval",
            output="evidence.pdf",
        ),
        "Eight memos in one run": Feature(("branch",), {"each": "branch"}, 8, output="each/{name}.pdf"),
    }


# By kind of data: how to simulate it, and the features that it is given. None is all of them.
KINDS = {
    "untied, 7% positive": ({}, None),
    "untied, balanced": ({"balanced": True}, (PLAIN, "Weights")),
    "tied, balanced": ({"balanced": True, "places": 3}, (PLAIN, "Amounts and a capacity", "Approval")),
}


def measure(rows, kind):
    """Each feature's name with its number of models, the command's timing and Python's."""
    how, chosen = KINDS[kind]
    written = None
    for name, feature in features(rows).items():
        if chosen and name not in chosen:
            continue
        if feature.columns != written:
            table = simulate(rows, ("label", "score", *feature.columns), **how)
            data = write_parquet(table, "features.parquet")
            if "id" in feature.columns:
                write_parquet(table.select(["id", "label"]).sort_by("id"), feature.given["outcomes"])
            del table
            written = feature.columns
        setup = f"import pandas, reportgen\nframe = pandas.read_parquet({str(data)!r})"
        commands = {
            "command": (*REPORTGEN, *feature.arguments(data)),
            "python": python(setup, *feature.steps()),
        }
        yield name, (feature.models, *in_turns(commands, 7 if name == PLAIN else 3).values())


def lines(measured, timings):
    """A line as soon as each is measured. ``timings`` keeps them for the later tables."""
    for name, (models, command, called) in measured:
        timings[name] = models, command, called
        _, plain_command, plain_python = timings[PLAIN]
        multiples = (command.seconds / plain_command.seconds, called.laps[-1] / plain_python.laps[-1])
        by_command, by_python = (each / models for each in multiples)
        yield (
            name,
            str(command),
            f"{by_command:.1f}",
            f"{called.laps[0]:.2f} s",
            f"{called.laps[-1]:.2f} s, {called.megabytes:,.0f} MB",
            f"{by_python:.1f}",
            met(max(by_command, by_python) <= MOST_MEMOS),
            met(max(command.megabytes, called.megabytes) <= MOST_MEGABYTES),
        )


def growth(small, large, most):
    for name, (_, command, called) in large.items():
        factors = (command.seconds / small[name][1].seconds, called.laps[-1] / small[name][2].laps[-1])
        yield name, *(f"{each:.1f}" for each in factors), met(max(factors) <= most)


def main(*sizes):
    prepare()
    sizes, found = sorted(sizes or SIZES), {}
    memos = "Memos per model"
    goals = (f"At most {MOST_MEMOS} memos", f"At most {MOST_MEGABYTES:,} MB")
    header = ("", "Command", memos, "Python, figures", "Python, document", memos, *goals)
    for rows in sizes:
        for kind in KINDS:
            found[rows, kind] = {}
            print_table(f"{rows:,} rows: {kind}", header, lines(measure(rows, kind), found[rows, kind]))
    kind = next(iter(KINDS))
    for small, large in list(pairwise(sizes))[-1:]:
        most = large * math.log(large) / (small * math.log(small))
        print_table(
            f"Growth in time from {small:,} to {large:,} rows: {kind}",
            ("", "Command", "Python", f"At most n log n ({most:.1f})"),
            growth(found[small, kind], found[large, kind], most),
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
