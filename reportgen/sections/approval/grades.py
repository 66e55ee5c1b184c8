"""The back-test by rating grade or score band."""

from reportgen.analysis.approval.grades import BackTest, Grade
from reportgen.analysis.approval.results import ApprovalResults
from reportgen.document.blocks import Paragraph, Section, Strong, Table, Text
from reportgen.sections.approval.phrases import p_value, shares
from reportgen.sections.wording import Wording, capital


def grade_noun(w: Wording) -> str:
    return "grade" if w.settings.approving.grade else "score band"


def grade_name(grade: Grade, w: Wording) -> str:
    if grade.scores is None:
        return grade.name or "All"
    low, high = map(w.numbers.exact, grade.scores)
    if grade.scores[0] == 0:
        return f"Under {high}"
    return f"{low} and over" if grade.scores[1] == 1 else f"{low} to under {high}"


def shortfall(grade: Grade, w: Wording) -> str:
    return f"{w.numbers.percent(grade.predicted)} against {w.numbers.percent(grade.observed.value)} observed"


def low_grades(tested: BackTest, w: Wording) -> str | None:
    """As "2 of 7 grades": those whose prediction is too low."""
    low = sum(each.understated for each in tested.grades)
    return f"{low} of {w.counted(len(tested.grades), grade_noun(w))}" if low else None


def back_test(r: ApprovalResults, w: Wording) -> Section | None:
    if r.back_test is None:
        return None
    grades, noun = r.back_test.grades, grade_noun(w)
    rows: tuple[tuple[Text, ...], ...] = tuple(
        (
            grade_name(each, w),
            w.numbers.count(each.rows),
            w.numbers.count(each.positives),
            w.numbers.percent(each.predicted),
            shares(w, each.observed),
            p_value(w, each.p_value),
            Strong("Yes", "bad") if each.understated else "No",
        )
        for each in (*grades, r.back_test.overall)
    )
    header = (
        capital(noun),
        capital(w.cases),
        "Positives",
        "Predicted",
        f"Observed ({w.level} interval)",
        "Jeffreys p",
        "Clearly too low?",
    )
    text = (
        f"For each {noun}, the mean predicted {w.chance} is set against the share observed. The Jeffreys "
        "test is one-sided: a small p-value says that the prediction is too low, and one near 1 that it is "
        "too high."
    )
    level = w.numbers.exact(0.05)
    note = f"A {noun} is marked if its p-value is under {level} divided by the number of {noun}s. "
    note += f"The last row is a single test, at {level}. "
    settings = w.settings
    if settings.weight or settings.group or settings.base_rate is not None:
        note += "The counts are as seen. The shares and the test allow for weights, groups and a base rate."
    else:
        note += f"The test takes the {w.cases} as independent, so a bad year for all of them can fail it."
    heading = f"No {noun}’s prediction is shown to be too low"
    if low := low_grades(r.back_test, w):
        heading = f"The prediction is too low in {low}"
    elif r.back_test.overall.understated:
        figures = shortfall(r.back_test.overall, w)
        heading = f"The prediction is too low overall ({figures}), though no {noun} alone shows it"
    return Section("grades", heading, (Paragraph(text), Table("grades", header, rows, note=note)))
