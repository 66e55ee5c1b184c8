"""The model's features, earlier against later."""

from reportgen.analysis.approval.population import Feature, Profile
from reportgen.analysis.approval.results import ApprovalResults
from reportgen.analysis.stats.drift import SMALL_SHIFT
from reportgen.analysis.stats.estimate import denoised
from reportgen.document.blocks import Section, Strong, Table, Text
from reportgen.sections.approval.phrases import decimals
from reportgen.sections.wording import Wording

_VALUES_SHOWN, _LONGEST_VALUE = 2, 40


def shifted(r: ApprovalResults) -> list[str]:
    return [each.name for each in r.features if each.drift and each.drift.is_notable]


def population(r: ApprovalResults, w: Wording) -> Section | None:
    if not r.features:
        return None
    note = "A number is given by its median, with its quartiles in brackets. "
    if r.earlier is None:
        note += "A category is given by its commonest values. Without earlier data, no shift can be measured."
        described = tuple((w.called(each.name), _described(each, each.later, w)) for each in r.features)
        table = Table("population", ("Feature", "In this data"), described, text_columns=2, note=note)
        return Section("population", "The population that the model was judged on", (table,))
    note += (
        "A category is given by the values whose shares moved most. The population stability index "
        "(PSI) counts missing values as a bin of their own. It is marked from "
        f"{w.numbers.fixed(SMALL_SHIFT, 1)}, unless luck explains it."
    )
    rows = tuple(
        (
            w.called(each.name),
            *(_described(each, side, w) for side in (each.earlier, each.later) if side),
            _psi(each, w),
        )
        for each in r.features
    )
    header = ("Feature", "Earlier", "Later", f"PSI ({w.level} interval)")
    heading = "No feature shows a large shift since the earlier data"
    if moved := len(shifted(r)):
        among = f"{moved} of {w.counted(len(r.features), 'feature')}"
        heading = f"{among} {'has' if moved == 1 else 'have'} shifted since the earlier data"
    return Section("population", heading, (Table("population", header, rows, text_columns=3, note=note),))


def _psi(feature: Feature, w: Wording) -> Text:
    if feature.drift is None:
        return "all alike"
    text = decimals(w, feature.drift.psi)
    return Strong(text, "bad") if feature.drift.is_notable else text


def _described(feature: Feature, profile: Profile, w: Wording) -> str:
    parts = []
    if profile.quartiles is not None:
        low, median, high = (w.numbers.number(each, 4) for each in profile.quartiles)
        parts.append(f"{median} ({low} to {high})")
    if shares := profile.shares:
        now, then = feature.later.shares or {}, (feature.earlier.shares if feature.earlier else None) or {}
        telling = sorted(shares, key=lambda name: -denoised(abs(now[name] - then.get(name, 0))))
        parts += [f"{_cut(name)}: {w.numbers.percent(shares[name])}" for name in telling[:_VALUES_SHOWN]]
    if any(side and side.missing for side in (feature.earlier, feature.later)):
        parts.append(f"{w.numbers.percent(profile.missing)} missing")
    return "; ".join(parts)


def _cut(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 1]}…"
