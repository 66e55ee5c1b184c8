"""What the authors say about the model, and what the report was made from. A gap is printed as a gap."""

import json
from collections.abc import Mapping
from typing import Any

from reportgen.analysis.approval.results import ApprovalResults, Fingerprint, Provenance
from reportgen.document.blocks import Block, Heading, Paragraph, Section, Strong, Table, Text
from reportgen.sections import policies
from reportgen.sections.approval.phrases import NOT_PROVIDED
from reportgen.sections.data import data_rows, rows_left_out
from reportgen.sections.wording import Wording, capital, series
from reportgen.settings.cell import Cell
from reportgen.settings.decision import DecisionSettings


def model_name(w: Wording) -> str | None:
    return _given(w.settings.approving.model) or _given(w.settings.title)


def _given(words: str | tuple[str, ...] | None) -> str | None:
    items = words if isinstance(words, tuple) else (words or "",)
    return "\n".join(filter(None, map(str.strip, items))) or None


def or_gap(words: str | tuple[str, ...] | None) -> Text:
    return _given(words) or Strong(NOT_PROVIDED, "doubt")


def _statements(w: Wording) -> dict[str, str | tuple[str, ...] | None]:
    stated = w.settings.approving
    return {
        "model name": model_name(w),
        "version": stated.version,
        "owner": stated.owner,
        "purpose": stated.purpose,
        "intended uses": stated.intended_uses,
        "excluded uses": stated.excluded_uses,
        "origin of the data": stated.data_origin,
        "period of the data": stated.data_period,
        "known limits": stated.known_limits,
        "next review": stated.next_review,
    }


def _payoff_sources(w: Wording) -> dict[str, tuple[Cell, str | None, str | None]]:
    """A payoff of zero needs no source, but may have one."""
    cells = w.settings.payoff.cells if w.settings.payoff else {}
    sources = {name: getattr(w.settings.approving.payoffs, name, None) for name in cells}
    return {
        name: (cell, source and source.source, source and source.owner)
        for name, cell in cells.items()
        if (source := sources[name]) is not None or cell != Cell()
    }


def gaps(w: Wording) -> list[str]:
    missing = [name for name, words in _statements(w).items() if not _given(words)]
    sources = [(each.source, each.owner) for each in (w.settings.actions or {}).values()]
    sources = sources or [(source, owner) for _, source, owner in _payoff_sources(w).values()]
    if not all(_given(source) and _given(owner) for source, owner in sources):
        missing.append("a source and owner for each payoff")
    return missing


def about(r: ApprovalResults, w: Wording) -> Section:
    rows = tuple((capital(name), or_gap(words)) for name, words in _statements(w).items())
    blocks: list[Block] = [
        Table("about", (), rows, text_columns=2, note="As stated by the authors. None of it is checked here.")
    ]
    if w.settings.payoff is not None and w.settings.actions is not None:
        payoffs = tuple(
            (policies.action_sentence(w, name, cells), or_gap(each.source), or_gap(each.owner))
            for (name, each), cells in zip(w.settings.actions.items(), w.settings.payoff.rows, strict=True)
        )
        table = Table("payoff_sources", ("Payoff", "Source", "Owner"), payoffs, text_columns=3)
        blocks += [Heading("Where the payoffs come from"), table]
    elif w.settings.payoff is not None:
        payoffs = tuple(
            (f"Each {policies.outcome(w, name)} {policies.value_of(w, cell)}", or_gap(source), or_gap(owner))
            for name, (cell, source, owner) in _payoff_sources(w).items()
        )
        zeros = [
            f"each {policies.outcome(w, name)}"
            for name in w.settings.payoff.cells
            if name not in _payoff_sources(w)
        ]
        note = f"Nothing is counted for {series(zeros, 'or')}." if zeros else None
        table = Table("payoff_sources", ("Payoff", "Source", "Owner"), payoffs, text_columns=3, note=note)
        blocks += [Heading("Where the payoffs come from"), table]
    return Section("about", "The model and its use", tuple(blocks))


PROVES = (
    "A match shows that the figures and the printed text follow from this data and the embedded settings. "
    "It does not show who wrote the file, that the data is true, or that the gates were set beforehand."
)
# Other pages print the rest.
_PRINTED = ("direction", *DecisionSettings.model_fields)


def provenance(r: ApprovalResults, w: Wording, record: Provenance, stored: Mapping[str, Any]) -> Section:
    rows = data_rows(r.data, r.model, w)
    if not rows_left_out(r.data.origin, w):
        rows.append(("Excluded rows", "None."))
    if (day := w.settings.approving.split_date) is not None:
        rows.append(
            ("Split", f"At {w.numbers.date(day)}. The figures above are of the rows from that day on.")
        )
    rows += [(f"{each.role.capitalize()}\xa0SHA-256", _fingerprint(each)) for each in record.inputs]
    settings = (
        f"{key} = {json.dumps(stored[key], ensure_ascii=False)}"
        for key in _PRINTED
        if stored.get(key) not in (None, []) and key != "seed"
    )
    rows += [
        ("Settings\xa0SHA-256", record.settings_sha256),
        ("Main settings", "; ".join(settings)),
        ("Seed", str(record.seed)),
        ("Made with", ", ".join(f"{name} {version}" for name, version in record.versions.items())),
    ]
    roles = dict.fromkeys(each.role for each in record.inputs)
    command = "reportgen verify REPORT.pdf " + " ".join(f"--{role} FILE" for role in roles)
    model = " The model’s file was hashed and never run, so nothing shows that it made these scores."
    blocks = (
        Table("provenance", (), tuple(rows), text_columns=2),
        Heading("How to check this report"),
        Paragraph(
            "The PDF holds every figure in results.json, the resolved settings in settings.json, and no rows "
            f"of data. To recompute it, run “{command}”. {PROVES} To detect a later change of data or "
            f"settings, file the hashes above elsewhere.{model * ('model' in roles)}"
        ),
        Paragraph(
            f"Intervals cover sampling error alone, and each holds at {w.level} on its own. They do not "
            f"cover a change in future {w.cases}, scores from data that the model was trained on, or "
            f"outcomes that were seen only for some {w.cases}.",
            "note",
        ),
    )
    return Section("appendix", "Provenance", blocks)


def _fingerprint(each: Fingerprint) -> str:
    return (
        f"{each.sha256}\n{each.name if each.of == 'file' else 'Of the values used, since there is no file.'}"
    )
