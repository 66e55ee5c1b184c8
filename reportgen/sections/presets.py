"""What the three documents say alike under a preset."""

from collections.abc import Collection

from reportgen.analysis.core.counts import Counts
from reportgen.analysis.guards import Oddity
from reportgen.sections.wording import Wording


def job_effect(
    w: Wording, counts: Counts, oddities: Collection[Oddity] = (), *, briefly: bool = False
) -> str | None:
    """As "you approve 82% of applications, and ...". None where workload and catches already say it.

    ``briefly`` is for a second policy, once the first has explained the measures.
    """
    percent = w.numbers.percent
    if w.passing and counts.bad_rate is not None:
        passed, bad = f"you {w.passing[0]} {percent(1 - counts.flagged_share)}", percent(counts.bad_rate)
        if briefly:
            return f"{passed}, and the {w.bad_rate} is {bad}"
        whom = "the loans that are approved today" if "approved_only" in oddities else w.cases
        fail = "get a wrong answer" if w.settings.automates else "go bad"
        return f"{passed} of {whom}, and {bad} of those {fail}"
    if w.settings.preset == "screening" and counts.false_alarm_rate is not None:
        found, cleared = percent(counts.recall), percent(1 - counts.false_alarm_rate)
        if briefly:
            return f"the sensitivity is {found} and the specificity {cleared}"
        return (
            f"you {w.action} {percent(counts.flagged_share)} of {w.cases}. That finds {found} of "
            f"{w.positives} (sensitivity) and clears {cleared} of the others (specificity)"
        )
    if w.settings.preset == "churn":
        work, reached = percent(counts.flagged_share), percent(counts.recall)
        if briefly:
            return f"you {w.action} {work} and reach {reached}"
        return f"you {w.action} {work} of {w.cases} and reach {reached} of {w.positives}"
    return None
