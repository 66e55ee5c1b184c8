"""What every document says of its data: how it was read, what was left out, and what is odd about it."""

from reportgen.analysis.facts import DataFacts
from reportgen.analysis.guards import Oddity
from reportgen.cases import Origin
from reportgen.document.blocks import Block, Paragraph, Strong
from reportgen.sections import policies
from reportgen.sections.wording import Wording, capital, series

_ODDITIES: dict[Oddity, tuple[str, str]] = {
    "constant": ("Every score is the same.", "The model ranks nothing; check that this is the right column."),
    "two_values": (
        "The scores take only two values.",
        "They look like yes or no answers. Ask for probabilities, so that the likeliest cases can go first.",
    ),
    "near_perfect": (
        "The model is nearly perfect, which is rare.",
        "Check that the score does not leak the outcome, and that it was not trained on this data.",
    ),
    "never_below_half": (
        "No score is below 0.5.",
        "Check that the column is the chance of a positive, and not the confidence in the predicted class.",
    ),
    "approved_only": (
        "Outcomes appear to exist only for approved loans.",
        "So every figure here, and the volume, is of the loans that are approved today. Nothing shows how "
        "the declined would have done: go on declining them, and use this policy only on the rest.",
    ),
}


def warnings(oddities: tuple[Oddity, ...]) -> tuple[Block, ...]:
    return tuple(
        Paragraph((Strong(_ODDITIES[each][0]), " ", _ODDITIES[each][1]), "warning") for each in oddities
    )


def rows_left_out(origin: Origin, w: Wording) -> str | None:
    reasons = [f"{w.counted(rows, 'row')} that {why}" for why, rows in origin.excluded.items() if rows]
    return f"Left out: {series(reasons)}." if reasons else None


def how_read(origin: Origin, w: Wording) -> str | None:
    """What the reader must know of the data before using a threshold on it."""
    settings, positive = w.settings, policies.quoted(origin.positive)
    score = None
    if settings.automates:
        score = (
            f"The confidence is taken from {policies.quoted(settings.score[0])}. An answer is wrong "
            f"where {policies.quoted(settings.predicted)} differs from {policies.quoted(origin.label)}."
        )
    elif settings.predicted is not None:
        score = (
            f"The score is the chance of {positive}: {policies.quoted(settings.score[0])} where "
            f"{policies.quoted(settings.predicted)} is {positive}, and 1 minus it elsewhere."
        )
    unlisted = f"{capital(w.cases)} that are not in the list of outcomes count as negative."
    return (
        " ".join(filter(None, (score, unlisted * settings.only_positives, rows_left_out(origin, w)))) or None
    )


def notices(origin: Origin, oddities: tuple[Oddity, ...], w: Wording) -> tuple[str, ...]:
    """What the terminal says beside the decision."""
    odd = (" ".join(_ODDITIES[each]) for each in oddities)
    return tuple(filter(None, (*origin.notes, rows_left_out(origin, w), *odd)))


def data_rows(data: DataFacts, column: str, w: Wording) -> list[tuple[str, str]]:
    numbers, origin, settings = w.numbers, data.origin, w.settings
    source = w.counted(data.rows) + ("" if origin.name == Origin().name else f" in {origin.name}")
    if data.first_date is not None and data.last_date is not None:
        source += f", from {numbers.date(data.first_date)} to {numbers.date(data.last_date)}"
    name = (
        column
        if settings.predicted is None or settings.automates
        else f"{column} as the chance of “{origin.positive}”"
    )
    scores = f"{name}, from {numbers.number(data.lowest_score)} to {numbers.number(data.highest_score)}"
    kind = "read as probabilities" if data.is_probability else "not probabilities"
    rows = [
        ("Data", " ".join(filter(None, (f"{source}.", rows_left_out(data.origin, w), *origin.notes)))),
        (
            "Outcome",
            f"{origin.label}: “{origin.positive}” is positive ({w.counted(data.positives)}), and "
            f"“{origin.negative}” is negative.",
        ),
        ("Score", f"{scores}, {kind}. {settings.direction_of(column).capitalize()} means positive."),
    ]
    if settings.automates:
        wrong = f"{settings.predicted} differs from {origin.label} ({w.counted(data.positives)})"
        rows[1] = ("Outcome", f"Positive means that the answer is wrong: {wrong}.")
    sampling = []
    if settings.weight:
        sampling.append(
            f"Weighted by {settings.weight}; the positives tell as much as "
            f"{numbers.count(data.effective_positives)} unweighted ones."
        )
    if settings.count:
        sampling.append(f"Each row stands for the number in {settings.count}.")
    if settings.base_rate is not None:
        sampling.append(f"Reweighted to a base rate of {numbers.percent(settings.base_rate)}.")
    if data.groups is not None:
        sampling.append(
            f"Folds and intervals keep the {numbers.count(data.groups)} values of {settings.group} whole."
        )
    if w.names:
        rows.append(
            (
                "Names",
                " ".join(f"{policies.quoted(name)} is the column {own}." for own, name in w.names.items()),
            )
        )
    return [*rows, *([("Sampling", " ".join(sampling))] if sampling else [])]
