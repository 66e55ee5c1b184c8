"""The data and the method, briefly, for the reader who checks."""

from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.stats.metrics import Metrics
from reportgen.document.blocks import Paragraph, Section, Table
from reportgen.sections.data import data_rows
from reportgen.sections.memo.by_hand import rule_by_hand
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
    blocks = (
        Table("data", (), tuple(rows), text_columns=2),
        *rule_by_hand(r, w),
        Paragraph(_method(r, w), "note"),
    )
    return Section("appendix", "Appendix: data and method", blocks)


def _quality(metrics: Metrics, w: Wording) -> str:
    fixed, auc = w.numbers.fixed, metrics.auc
    brier = "" if metrics.brier is None else f"; Brier score {w.numbers.number(metrics.brier)}"
    return (
        f"AUC {fixed(auc.value)}, where {fixed(0.5, 1)} is chance and 1 is perfect ({w.level} interval "
        f"{fixed(auc.low)} to {fixed(auc.high)}); average precision "
        f"{fixed(metrics.average_precision)}{brier}."
    )


def _method(r: MemoResults, w: Wording) -> str:
    tuning = (
        "The chance of a positive is fitted as a smooth curve of the score, and the threshold is the short "
        "number that earns most by that curve within the limits. The whole choice is repeated on nine "
        "tenths of the data and judged on the other tenth, in turn; the advice quotes the held-out results. "
        "Intervals on gains are paired, and allow for a costly case that the data happened not to hold. "
    )
    return (
        f"{tuning if r.decision else ''}Intervals and bands cover sampling error alone: not a change in "
        f"future {w.cases}, nor scores from data that the model was trained on. Made with reportgen "
        f"{__version__}, seed {w.settings.seed}."
    )
