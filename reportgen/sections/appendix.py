"""The data and the method, briefly, for the reader who checks."""

from reportgen.analysis.facts import DataFacts
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.stats.metrics import Metrics
from reportgen.cases import Origin
from reportgen.document.blocks import Paragraph, Section, Table
from reportgen.sections.assumptions import rows_left_out
from reportgen.sections.wording import Wording
from reportgen.version import __version__


def appendix(r: MemoResults, w: Wording) -> Section:
    contenders = (
        {name: each.metrics for name, each in r.contest.models.items()} if r.contest else {r.model: r.metrics}
    )
    rows = [
        *data_rows(r.data, r.model, w),
        *(
            (f"Quality of {name}" if r.contest else "Quality", _quality(each, w))
            for name, each in contenders.items()
        ),
    ]
    blocks = (Table("data", (), tuple(rows), text_columns=2), Paragraph(_method(r, w), "note"))
    return Section("appendix", "Appendix: data and method", blocks)


def data_rows(data: DataFacts, column: str, w: Wording) -> list[tuple[str, str]]:
    numbers, origin, settings = w.numbers, data.origin, w.settings
    source = w.counted(data.rows) + ("" if origin.name == Origin().name else f" in {origin.name}")
    if data.first_date is not None and data.last_date is not None:
        source += f", from {numbers.date(data.first_date)} to {numbers.date(data.last_date)}"
    name = column if settings.predicted is None else f"{column} as the chance of “{origin.positive}”"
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
    return [*rows, *([("Sampling", " ".join(sampling))] if sampling else [])]


def _quality(metrics: Metrics, w: Wording) -> str:
    fixed, auc = w.numbers.fixed, metrics.auc
    brier = "" if metrics.brier is None else f"; Brier score {w.numbers.number(metrics.brier)}"
    return (
        f"AUC {fixed(auc.value)}, where {fixed(0.5, 1)} is chance and 1 is perfect (95% interval "
        f"{fixed(auc.low)} to {fixed(auc.high)}); average precision "
        f"{fixed(metrics.average_precision)}{brier}."
    )


def _method(r: MemoResults, w: Wording) -> str:
    tuning = (
        "The chance of a positive is fitted as a smooth curve of the score, and the threshold is the short "
        "number that earns most by that curve within the limits. The whole choice is repeated on nine "
        "tenths of the data and judged on the other tenth, in turn; page one gives those held-out results. "
        "Intervals on gains are paired, and allow for a costly case that the data happened not to hold. "
    )
    return (
        f"{tuning if r.decision else ''}Intervals and bands cover sampling error alone: not a change in "
        f"future {w.cases}, nor scores from data that the model was trained on. Made with reportgen "
        f"{__version__}, seed {w.settings.seed}."
    )
