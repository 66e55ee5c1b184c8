"""The approval report, as an ordered list of sections."""

from collections.abc import Callable, Mapping
from typing import Any

from reportgen.analysis.approval.results import ApprovalResults, Provenance
from reportgen.document.blocks import Document, Section
from reportgen.sections.approval.about import about, model_name, provenance
from reportgen.sections.approval.calibration import calibration, decision_curve
from reportgen.sections.approval.discrimination import challengers, deciles, discrimination, distributions
from reportgen.sections.approval.grades import back_test
from reportgen.sections.approval.opening import all_gates, further_findings, headline, opening
from reportgen.sections.approval.out_of_time import out_of_time
from reportgen.sections.approval.over_time import over_time
from reportgen.sections.approval.policy import policy, sensitivity
from reportgen.sections.approval.population import population
from reportgen.sections.approval.segments import adverse_impact, segments
from reportgen.sections.wording import Wording

# By key. A section that has nothing to say gives None.
EVIDENCE: dict[str, Callable[[ApprovalResults, Wording], Section | None]] = {
    "approval": opening,
    "findings": further_findings,
    "gates": all_gates,
    "about": about,
    "policy": policy,
    "out_of_time": out_of_time,
    "over_time": over_time,
    "population": population,
    "discrimination": discrimination,
    "distributions": distributions,
    "deciles": deciles,
    "models": challengers,
    "calibration": calibration,
    "grades": back_test,
    "decision_curve": decision_curve,
    "sensitivity": sensitivity,
    "segments": segments,
    "adverse_impact": adverse_impact,
}


def compose_approval(
    r: ApprovalResults, w: Wording, record: Provenance, stored: Mapping[str, Any]
) -> Document:
    settings, name = w.settings, model_name(w)
    sections = (*(write(r, w) for write in EVIDENCE.values()), provenance(r, w, record, stored))
    return Document(
        kind="Approval report",
        headline=headline(r, w),
        subtitle=" · ".join(
            filter(None, (settings.title or name, "Evidence for validation", settings.data_note))
        ),
        footer=" · ".join(filter(None, (name or "Approval report", settings.data_note))),
        date=settings.dated(),
        sections=tuple(each for each in sections if each is not None),
        title=settings.title or name,
        author=settings.author,
    )
