"""What the record keeps of a summary's runs, and what a later summary makes of it."""

import datetime
import json
from pathlib import Path
from typing import Any

from reportgen.analysis.core.policy import Policy
from reportgen.analysis.stats.estimate import Estimate
from reportgen.analysis.summary.reported import Proposal, Reported
from reportgen.analysis.summary.results import SummaryResults
from reportgen.analysis.summary.schedule import AsDecided, Stint
from reportgen.delivery.identity import Identity
from reportgen.delivery.memory import Covered, Run, Sighting, recall
from reportgen.errors import InputError

# News that data is missing is filed under the period's key with this ending.
NO_DATA = " no data"


def read_past(record: Path | None, report: Identity) -> tuple[list[Stint], Reported]:
    """The policies that earlier runs saw, oldest first, and what their mails covered."""
    if record is None:
        return [], Reported()
    memory = recall(record, report)
    try:
        seen = [_stint(each) for each in memory.sightings]
        proposals = tuple(
            Proposal(datetime.date.fromisoformat(each.as_of), each.period, each.proposal == "more")
            for each in memory.covered
            if each.proposal
        )
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"The record {record} is damaged. Restore it, or set 'email.record' to a new file."
        ) from None
    periods: dict[str, str | None] = {each: None for each in memory.delivered if not each.endswith(NO_DATA)}
    periods |= {each.period: each.matured for each in memory.covered}
    empty = frozenset(each.removesuffix(NO_DATA) for each in memory.delivered if each.endswith(NO_DATA))
    return seen, Reported(periods, empty, memory.references, proposals)


def run_of(r: SummaryResults, *, mailed: bool) -> Run:
    """``mailed`` is false where ``only_alerts`` holds the mail back, so that nobody has seen a proposal."""
    stint = r.schedule.current
    kept: dict[str, Any] = {"source": stint.source, "kind": stint.source_kind, "gates": dict(stint.gates)}
    kept["auc"] = stint.auc and [stint.auc.value, stint.auc.low, stint.auc.high]
    day, policy = r.as_of.isoformat(), json.dumps(stint.policy.to_dict(), sort_keys=True)
    sighting = Sighting(day, day, policy, stint.model, json.dumps(kept, sort_keys=True))
    if not r.has_data:
        return Run(sighting)
    proposal = ("more" if r.review.flags_more else "fewer") if r.review and mailed else None
    covered = Covered(r.now.span.key, day, r.due.span.key if r.due else None, proposal)
    references = {
        each.span.key: each.against_name for each in r.periods if each.findings and each.against_name
    }
    return Run(sighting, covered, references)


def _stint(seen: Sighting) -> Stint:
    rule, kept = json.loads(seen.policy), json.loads(seen.result)
    policy = AsDecided(rule["decision"]) if rule["rule"] == "decision" else Policy.from_dict(rule)
    first, last = map(datetime.date.fromisoformat, (seen.first_seen, seen.last_seen))
    auc = kept["auc"] and Estimate(*kept["auc"])
    return Stint(policy, first, seen.model, last, kept["source"], kept["kind"], kept["gates"], auc)
