"""The user's nouns and units, as the phrases that sentences are built from."""

import math
from collections.abc import Callable, Iterable, Sequence

from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Vocabulary
from reportgen.analysis.gates import Figure, measure_of
from reportgen.analysis.stats.estimate import Estimate
from reportgen.document.charts import Axis
from reportgen.document.numbers import UNDEFINED, Limit, Numbers
from reportgen.sections.measured import FiguresOf
from reportgen.sections.terms import TERMS, nouns_of
from reportgen.settings import Settings

# Equal sums of large amounts can differ by this much a case in floating point.
_NOISE_PER_CASE = 1e-9


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def series(items: Iterable[str], last: str = "and") -> str:
    """As "a, b and c"."""
    *first, final = items
    return f"{', '.join(first)} {last} {final}" if first else final


def extent(values: Sequence[float], word: Callable[[float], str]) -> str:
    """As "12% to 48%", or as one figure where both ends read the same."""
    return " to ".join(dict.fromkeys(map(word, (min(values), max(values)))))


def _plural(noun: str) -> str:
    if noun.endswith(("s", "x", "z", "ch", "sh")):
        return noun + "es"
    return noun[:-1] + "ies" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else noun + "s"


def _scaled(per_case: float, cases: float) -> float:
    return 0.0 if abs(per_case) < _NOISE_PER_CASE else per_case * cases


def _numbers(settings: Settings, results: object, tenths: bool) -> Numbers:
    """Formats that know the user's own figures and limits."""
    actions = (settings.actions or {}).values() if settings.action_names else ()
    quotas = (*(each.capacity for each in actions), settings.capacity)
    named = (
        *Limits.of(settings).constraints.items(),
        *(("max_flagged_share", each.share) for each in quotas if each),
        *settings.gate_limits.items(),
    )
    limits = [
        Limit(value, name.startswith("min_"))
        if results is None
        else Limit(value, name.startswith("min_"), measure_of(name), FiguresOf(measure_of(name), results))
        for name, value in named
        if value is not None
    ]
    cells = settings.payoff.cells.values() if settings.payoff else ()
    stated = (
        settings.base_rate,
        settings.confidence,
        settings.budget,
        *settings.target_recall,
        *(each.share for each in settings.audit),
        *(sign * cell.constant for cell in cells for sign in (1, -1)),
    )
    return Numbers(
        settings.locale, settings.currency, stated=filter(None, stated), limits=limits, tenths=tenths
    )


class Wording(Vocabulary):
    """Figures per case are stated for one period, or else for a round number of cases.

    Given the ``results``, a limit adds digits only to figures of its own measure.
    """

    def __init__(
        self, settings: Settings, base_rate: float = 0.5, *, results: object = None, tenths: bool = False
    ) -> None:
        self.settings = settings
        self.numbers = _numbers(settings, results, tenths)
        # Of every interval: "95%", as the locale writes it.
        self.level = self.numbers.exact_percent(0.95)
        nouns, terms = nouns_of(settings), TERMS[settings.preset]
        self.passing, self.outcomes = terms.passing, terms.outcomes
        self.bad_rate = "error rate" if settings.automates else "bad rate"
        # What a blanket policy does without. An automated answer comes from the model in any case.
        self.no_model = "threshold" if settings.automates else "model"
        self.case, self.action = nouns.case, nouns.action
        if later := settings.action_names[1:]:
            # To flag a case is to give it any action but the first.
            self.action = series(later, "or") if len(later) == 2 else "act on"
        self.cases = nouns.cases or _plural(nouns.case)
        self.names_scores, self.baseline = len(settings.score) > 1, settings.baseline
        self.names = settings.names or {}
        event = nouns.event
        self.positives = nouns.positives or (
            f"{self.cases} with {event}" if event else f"positive {self.cases}"
        )
        # To follow "12 of them" and "12% of them".
        self.positive = nouns.positives or (f"with {event}" if event else "positive")
        self.are_positive = f"are {self.positives if event or nouns.positives else 'positive'}"
        self.chance = f"chance of {event or 'being positive'}"
        # Enough cases to hold a few positives.
        self._round_size = 10.0 ** max(3, math.ceil(math.log10(5 / max(base_rate, 1e-9))))
        self.per_round_size = f"per {self.numbers.count(self._round_size)} {self.cases}"
        self.scale = settings.volume or self._round_size
        size = f"{self.numbers.count(self.scale)} {self.cases}"
        self.period = settings.period if settings.volume else None
        self.per = f"a {self.period}" if self.period else f"per {size}"
        self.batch = f"a {self.period} with {size}" if self.period else size
        cells = settings.payoff.cells.values() if settings.payoff else ()
        self.only_costs = all(max([cell.constant, *cell.slopes.values()]) <= 0 for cell in cells)
        self.total_name, self.total_sign = ("cost", -1) if self.only_costs else ("value", 1)
        self.save, self.saved, self.saving = (
            ("save", "saved", "saving") if self.only_costs else ("gain", "gained", "gain")
        )

    def exact(self, value: float) -> str:
        return self.numbers.exact(value)

    def percent(self, share: float) -> str:
        return self.numbers.percent(share)

    def counted(self, number: float, one: str | None = None, many: str | None = None) -> str:
        """As "1 claim" or "12 claims"; with other nouns if they are given."""
        text = self.numbers.count(number)
        return (
            f"{text} {(one or self.case) if text == '1' else many or (_plural(one) if one else self.cases)}"
        )

    def workload(self, share: float) -> str:
        return self.numbers.count(share * self.scale)

    def amount(self, per_case: float) -> str:
        """For a sentence, without its unit of time: "$198,000" or "12 points"."""
        return self.numbers.money(_scaled(per_case, self.scale))

    def worth(self, per_case: float) -> str:
        """As "$198,000 a month"."""
        return f"{self.amount(per_case)} {self.per}"

    def short(self, per_case: float | None, *, signed: bool = False) -> str:
        """For a table or a chart: ``amount`` without the word "points"."""
        if per_case is None:
            return UNDEFINED
        return self.numbers.short_money(_scaled(per_case, self.scale), signed=signed)

    def total(self, per_case: float | None) -> str:
        """A payoff under ``total_name``: where all are costs, a cost is shown as a positive number."""
        return self.short(per_case and per_case * self.total_sign)

    def rate(self, per_case: float) -> str:
        """As ``short``, but ``per_round_size``: for cases whose number is not the stated volume."""
        return self.numbers.short_money(_scaled(per_case, self._round_size))

    def span(self, per_case: Estimate) -> str:
        """As "$180,000 to $220,000"."""
        return f"{self.short(per_case.low)} to {self.amount(per_case.high)}"

    def estimated(self, per_case: Estimate) -> str:
        return f"{self.worth(per_case.value)} ({self.level} interval {self.span(per_case)})"

    def effect(self, per_case: Estimate, verb: str = "adds") -> str:
        """As "adds $4,000 a month (95% interval ...)", or "loses" the same."""
        return (
            f"{verb} {self.estimated(per_case)}"
            if per_case.value >= 0
            else f"loses {self.estimated(per_case.times(-1))}"
        )

    def difference(self, per_case: float) -> str:
        """As "saves $4,000 a month", or "gives up" the same."""
        return (
            f"{self.save}s {self.worth(per_case)}" if per_case >= 0 else f"gives up {self.worth(-per_case)}"
        )

    def giving_up(self, gain: Estimate) -> str:
        """For a gain below zero. To call it a cost would read as more spending."""
        return f"giving up {'about' if gain.high < 0 else 'perhaps'} {self.worth(-gain.value)}"

    def with_interval(self, estimate: Estimate | None, wording: Callable[[float], str] | None = None) -> str:
        """For a table: "48% (45% to 51%)"."""
        word = wording or self.numbers.percent
        if estimate is None:
            return UNDEFINED
        return f"{word(estimate.value)} ({word(estimate.low)} to {word(estimate.high)})"

    def printer(self, figure: Figure) -> Callable[[float], str]:
        """How a figure that gates can limit is printed, wherever it stands."""
        numbers = self.numbers
        printers: dict[str, Callable[[float], str]] = {
            "share": numbers.percent,
            "index": numbers.fixed,
            "ratio": lambda value: numbers.fixed(value, 2),
            # Three digits, since the error of a rare event's forecast is tiny.
            "error": lambda value: numbers.fixed(
                value, 2 - math.floor(math.log10(max(abs(value), 1e-9))) if value else 0
            ),
            "money": numbers.short_money,
        }
        return printers[figure.unit]

    def share_axis(
        self, label: str = "", high: float | None = 1.0, low: float | None = 0.0, *, log: bool = False
    ) -> Axis:
        return Axis(self.numbers.exact_percent, label, low, high, log)

    def money_axis(self, low: float | None = None, high: float | None = None) -> Axis:
        """For values that are already scaled to the period."""
        return Axis(self.numbers.short_money, low=low, high=high)

    @property
    def money_note(self) -> str:
        return f"Money is for {self.batch}." if self.numbers.currency else f"Points are for {self.batch}."

    @property
    def in_units(self) -> str:
        """For a caption over bare numbers: "a month", or "in points a month"."""
        return self.per if self.numbers.currency else f"in points {self.per}"
