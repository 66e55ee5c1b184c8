"""What the report was made from, and how to check it."""

import json
from collections.abc import Mapping
from typing import Any

from reportgen.analysis.approval.results import ApprovalResults, Fingerprint, Provenance
from reportgen.document.blocks import Heading, Paragraph, Section, Table
from reportgen.sections.appendix import data_rows
from reportgen.sections.assumptions import rows_left_out
from reportgen.sections.wording import Wording
from reportgen.settings.decision import DecisionSettings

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
    blocks = (
        Table("provenance", (), tuple(rows), text_columns=2),
        Heading("How to check this report"),
        Paragraph(
            "The PDF holds every figure in results.json, the resolved settings in settings.json, and no rows "
            f"of data. To recompute it, run “{command}”. {PROVES} To detect a later change of data or "
            "settings, file the hashes above elsewhere."
        ),
        Paragraph(
            "Intervals cover sampling error alone, and each holds at 95% on its own. They do not cover a "
            f"change in future {w.cases}, scores from data that the model was trained on, or outcomes that "
            f"were seen only for some {w.cases}.",
            "note",
        ),
    )
    return Section("appendix", "Provenance", blocks)


def _fingerprint(each: Fingerprint) -> str:
    return (
        f"{each.sha256}\n{each.name if each.of == 'file' else 'Of the values used, since there is no file.'}"
    )
