"""What has changed in dated cases, and which of them a document leaves out, in sentences."""

from reportgen.analysis.time.change import Change, Levels
from reportgen.analysis.time.results import OverTime
from reportgen.analysis.time.series import Figure
from reportgen.document.numbers import UNDEFINED
from reportgen.sections import policies
from reportgen.sections.wording import Wording, capital

# A model whose AUC has fallen below this has stopped working.
_DEAD = 0.55
# An AUC that rose, but stays this far below where it once was, has only partly recovered.
_STILL_WORSE = 0.02
HOW_TO_SETTLE = "To settle it, set “maturity_days” to the days that an outcome takes, or to 0 if all are in."


def _verb(before: float, after: float) -> str:
    return "rose" if after > before else "fell"


def _share_moved(change: Change, w: Wording) -> str:
    before, after = change.before.base_rate, change.after.base_rate
    return (
        f"the share of {w.cases} that {w.are_positive} {_verb(before, after)} from "
        f"{w.numbers.percent(before)} to {w.numbers.percent(after)}"
    )


def what_happened(found: OverTime, w: Wording) -> str:
    """A sentence without its full stop: "The model stopped working on April 20, 2026"."""
    change = found.change
    assert change is not None
    day, sudden = w.numbers.date(change.on), change.kind == "break"
    model = f"The model {policies.quoted(found.changed_column)}" if w.names_scores else "The model"
    scores = f"The scores of {w.cited(str(found.changed_column))}" if w.names_scores else "The model’s scores"
    if change.what == "base_rate":
        way = "more" if change.is_rise else "less"
        became = f"became {way} common around" if sudden else f"have grown {way} common since about"
        return f"{capital(w.positives)} {became} {day}"
    if change.what == "scores":
        return f"{scores} {'shifted around' if sudden else 'have drifted since about'} {day}"
    before, after = change.before.auc or 0.0, change.after.auc or 0.0
    if after > before and change.follows and after < (change.follows.before.auc or 0.0) - _STILL_WORSE:
        return f"{model} {'partly recovered around' if sudden else 'has partly recovered since about'} {day}"
    if after > before:
        return f"{model} {'got better around' if sudden else 'has been getting better since about'} {day}"
    if sudden:
        return f"{model} {'stopped working' if after < _DEAD <= before else 'got worse'} around {day}"
    return f"{model} has been fading since about {day}"


def evidence_of(change: Change, w: Wording) -> str:
    """The figure that moved, and that of a change before it, as sentences."""
    text = _moved(change, w)
    text = (
        f"{capital(text)}, where {w.numbers.fixed(0.5, 1)} is chance."
        if change.what == "ranking"
        else f"{capital(text)}."
    )
    if (first := change.follows) is None:
        return text
    day = w.numbers.date(first.on)
    origin, before = (_level(change.what, each.before, w) for each in (first, change))
    if origin not in (before, UNDEFINED):
        then = "" if first.what == change.what else f", when {_moved(first, w)}"
        return f"{text} It was {origin} until about {day}{then}."
    return text if first.what == change.what else f"{text} Earlier, from about {day}, {_moved(first, w)}."


def _level(what: Figure, levels: Levels, w: Wording) -> str:
    if what == "base_rate":
        return w.numbers.percent(levels.base_rate)
    return w.numbers.number(levels.mean_score) if what == "scores" else w.numbers.fixed(levels.auc, 2)


def _moved(change: Change, w: Wording) -> str:
    before, after = change.before, change.after
    if change.what == "base_rate":
        return _share_moved(change, w)
    old, new = (_level(change.what, each, w) for each in (before, after))
    if change.what == "scores":
        return f"the average score {_verb(before.mean_score, after.mean_score)} from {old} to {new}"
    return f"the ranking quality (AUC) {_verb(before.auc or 0.0, after.auc or 0.0)} from {old} to {new}"


def late_shift(change: Change, w: Wording) -> str:
    return f"From about {w.numbers.date(change.on)}, {_share_moved(change, w)}."


def both_readings(change: Change, w: Wording) -> str:
    late = f"the outcomes of the other {w.cases}" if change.is_rise else "some outcomes"
    return f"Either {late} are not in yet, or the change is real."


def left_out(found: OverTime | None, w: Wording) -> str | None:
    """The cases that the user's own settings leave out."""
    if found is None:
        return None
    gone, since, sentences = found.left_out, w.settings.since, []
    if since is not None and gone.earlier:
        sentences.append(
            f"As asked, this leaves out {w.counted(gone.earlier)} from before {w.numbers.date(since)}."
        )
    if gone.immature_from is not None:
        sentences.append(
            f"Outcomes take {w.counted(w.settings.maturity_days or 0, 'day')}, so this leaves out "
            f"{w.counted(gone.immature)} from {w.numbers.date(gone.immature_from)} on."
        )
    return " ".join(sentences) or None
