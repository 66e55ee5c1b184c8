"""A preset's large figures on page one."""

from collections.abc import Callable

from reportgen.analysis.core.policy import Blanket
from reportgen.analysis.memo.presets import Told
from reportgen.analysis.memo.results import MemoResults
from reportgen.analysis.reference import TODAY
from reportgen.analysis.stats.estimate import Estimate
from reportgen.document.blocks import KeyFigure, KeyFigures
from reportgen.document.numbers import UNDEFINED
from reportgen.sections.wording import Wording, series


def preset_figures(r: MemoResults, w: Wording, money: KeyFigure | None) -> KeyFigures | None:
    """``money`` is what the advice is worth, where there is a payoff."""
    if r.preset is None or r.preset.subject is None:
        return None
    subject = r.preset.subject
    # Where nothing is approved, say, there is no bad rate.
    own = [each for each in _FIGURES[r.preset.name](_Teller(r, w, subject)) if each.value != UNDEFINED]
    if money is None:
        return KeyFigures(tuple(own))
    # Points mean less to a clinic than its own measures do.
    points_last = r.preset.name == "screening" and not w.numbers.currency
    return KeyFigures((*own, money) if points_last else (money, *own))


class _Teller:
    def __init__(self, r: MemoResults, w: Wording, subject: Told) -> None:
        assert r.preset is not None and subject.option.effect is not None
        self.w, self.figures, self.counts = w, subject.figures, subject.option.expected
        self.effect, self.approved_only = subject.option.effect, "approved_only" in r.oddities
        today = next((key for key in TODAY if key in r.options), None)
        changes = today is not None and r.options[today].policy != subject.option.policy
        self._today = r.preset.options[today] if today and changes else {}
        # Acting on all or on none has a sensitivity and a specificity that are not estimates.
        self.is_blanket = isinstance(subject.option.policy, Blanket)

    def today(self, name: str, word: Callable[[float], str]) -> str | None:
        value = self._today.get(name)
        return None if value is None else f"today: {word(value)}"

    def share(self, name: str, meaning: str, interval: Estimate | None = None) -> KeyFigure:
        percent = self.w.numbers.percent
        doubt = (
            f"{self.w.level} interval {percent(interval.low)} to {percent(interval.high)}"
            if interval
            else None
        )
        return _figure(percent(self.figures[name]), meaning, doubt, self.today(name, percent))

    def cases(self, name: str, noun: str, fate: str, beside: str | None = None) -> KeyFigure:
        w = self.w
        number = w.workload(self.figures[name] or 0.0)
        return _figure(number, f"{noun} {fate} {w.per}", beside, self.today(name, w.workload))

    def money(self, name: str, meaning: str, *beside: str | None) -> KeyFigure:
        w = self.w
        return _figure(
            w.short(self.figures[name]), f"{meaning} {w.in_units}", *beside, self.today(name, w.short)
        )


def _figure(value: str, *lines: str | None) -> KeyFigure:
    return KeyFigure(value, tuple(filter(None, lines)))


def _fraud(t: _Teller) -> list[KeyFigure]:
    w = t.w
    stopped = t.share("frauds_caught", "of the fraud caught", None if t.is_blanket else t.effect.recall)
    if (share := t.figures["share_of_losses_stopped"]) is not None:
        stopped = t.money(
            "losses_stopped_per_case", "of losses stopped", f"{w.percent(share)} of all fraud losses"
        )
    if w.settings.action_names:
        _, *middle, last = w.settings.action_names
        in_all = f"of {w.workload(t.figures['declined_share'] or 0.0)} in all"
        return [
            stopped,
            t.cases("reviewed_share", w.cases, f"to {series(middle, 'or')}"),
            t.cases("good_declined_share", f"good {w.cases}", f"that you {last}", in_all),
        ]
    return [
        stopped,
        t.cases("flagged_share", w.cases, f"to {w.action}"),
        _figure(
            w.workload(t.figures["good_flagged_share"] or 0.0),
            f"of those are good {w.cases}",
            t.today("good_flagged_share", w.workload),
        ),
    ]


def _churn(t: _Teller) -> list[KeyFigure]:
    w, figures = t.w, t.figures
    found = [t.cases("contacted_share", w.cases, f"to {w.action}")]
    if figures["saved_share"] is None:
        found.append(
            t.cases(
                "churners_reached_share",
                w.positives,
                "reached",
                f"{w.percent(t.counts.recall or 0.0)} of all {w.positives}",
            )
        )
    else:
        reached = w.workload(figures["churners_reached_share"] or 0.0)
        found.append(t.cases("saved_share", w.cases, "saved", f"of {reached} {w.positives} reached"))
    if figures["spend_per_case"] is not None:
        back = figures["return_on_spend"]
        found.append(
            t.money(
                "spend_per_case", "spent", None if back is None else f"net return of {w.percent(back)} on it"
            )
        )
    return found


def _lending(t: _Teller) -> list[KeyFigure]:
    meaning = "of today’s loans still approved" if t.approved_only else "approval rate"
    return [t.share("approval_rate", meaning), t.share("bad_rate", "bad rate", t.effect.bad_rate)]


def _screening(t: _Teller) -> list[KeyFigure]:
    alarms, each = t.effect.false_alarm_rate, t.figures["referrals_per_case_found"]
    cleared = alarms and Estimate(1 - alarms.value, 1 - alarms.high, 1 - alarms.low)

    def tenths(ratio: float | None) -> str:
        return t.w.numbers.fixed(ratio, 1)

    return [
        t.share("sensitivity", "sensitivity", None if t.is_blanket else t.effect.recall),
        t.share("specificity", "specificity", None if t.is_blanket else cleared),
        _figure(
            tenths(each),
            f"{t.w.cases} to {t.w.action} for each case found",
            t.today("referrals_per_case_found", tenths),
        ),
    ]


def _automation(t: _Teller) -> list[KeyFigure]:
    return [
        t.share("automated_share", f"of {t.w.cases} automated"),
        t.share("error_rate", "of those are wrong", t.effect.bad_rate),
        t.cases("manual_share", t.w.cases, "left for people"),
    ]


_FIGURES = {
    "fraud": _fraud,
    "churn": _churn,
    "lending": _lending,
    "screening": _screening,
    "automation": _automation,
}
