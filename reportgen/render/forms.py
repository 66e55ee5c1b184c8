"""Form fields as PDF/A wants them: each with an appearance of its own, and none left to the viewer."""

from typing import Any

import pydyf


def finish_fields(_: Any, pdf: Any) -> None:
    """A WeasyPrint finisher. The fields are blank, so their appearances are empty."""
    form = pdf.catalog.get("AcroForm")
    if form is None:
        return
    form.pop("NeedAppearances", None)
    for field in list(pdf.objects):
        if isinstance(field, dict) and field.get("Subtype") == "/Widget" and "AP" not in field:
            left, top, right, bottom = field["Rect"]
            box = pydyf.Array((0, 0, abs(right - left), abs(top - bottom)))
            blank = pydyf.Stream(extra={"Type": "/XObject", "Subtype": "/Form", "BBox": box})
            pdf.add_object(blank)
            field["AP"] = pydyf.Dictionary({"N": blank.reference})
