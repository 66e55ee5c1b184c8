"""Which label is positive. Needs only the distinct values and how often each occurs."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from reportgen.cases import NEGATIVE, POSITIVE, UNKNOWN, Floats, Ints
from reportgen.errors import InputError, listing
from reportgen.inputs.table import fold
from reportgen.inputs.values.spelling import MISSING, NO, YES
from reportgen.settings import Settings

# A label that is neither of the two that the user named.
OTHER = -2
NOT_KNOWN = frozenset(
    (*MISSING, "unknown", "pending", "tbd", "unlabeled", "unlabelled", "unreviewed", "not reviewed")
)
_MOST_SHOWN, MOST_LABELS = 8, 10_000
ONE_AGAINST_THE_REST = (
    "To catch one label among all cases, name it as 'positive' and set 'others' to \"negative\" "
    "(--others negative)."
)


@dataclass(frozen=True)
class LabelReading:
    # POSITIVE, NEGATIVE, UNKNOWN or OTHER for each value.
    outcomes: Mapping[str, int]
    positive: str
    negative: str
    notes: tuple[str, ...]


def without_zeros(text: str) -> str:
    """Write a number in one way: "1.0", "1,00", "+1" and "1.000e+00" all become "1"."""
    text = text.strip()
    if re.fullmatch(r"[-+−]?\d{1,15}([.,]\d{0,30})?([eE][-+]?\d{1,2})?", text):
        number = float(text.replace(",", ".").replace("−", "-"))
        return str(int(number)) if number.is_integer() else repr(number)
    return text


def label_key(text: str) -> str:
    """A label in a normal form, so that different spellings of it compare equal."""
    key = without_zeros(fold(text))
    return "1" if key in YES else "0" if key in NO else key


def is_standard(keys: Collection[str]) -> bool:
    """Whether these labels say by themselves which is positive."""
    return bool(keys) and (set(keys) <= {"0", "1"} or set(keys) <= {"-1", "1"})


def read_labels(counts: Mapping[str, float], settings: Settings, partial: bool = False) -> LabelReading:
    """Classify a column's values, given as text with "" for null. If ``partial``, a class may be absent."""
    keys = {text: label_key(text) for text in counts}
    positive, negative = (
        None if each is None else label_key(each) for each in (settings.positive, settings.negative)
    )
    totals: Counter[str] = Counter()
    shown: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        if keys[text] not in NOT_KNOWN or keys[text] in (positive, negative):
            totals[keys[text]] += round(counts[text])
            shown.setdefault(keys[text], without_zeros(text))
    listed = [f"{shown[key][:60]!r} ({count:,})" for key, count in totals.most_common(_MOST_SHOWN)]
    more = f" and {len(totals) - len(listed):,} more values" if len(totals) > len(listed) else ""
    holds = f"Column {settings.label!r} holds {', '.join(listed)}{more}."

    if positive is not None and positive == negative:
        raise InputError(f"'positive' and 'negative' are both {settings.positive!r}. Name two labels.")
    rest = [key for key in totals if key not in (positive, negative)]
    against_rest = settings.others == "negative"
    unsorted = None in (positive, negative) and not against_rest
    for setting, key in (("positive", positive), ("negative", negative)):
        if key is not None and key not in totals and totals:
            near = get_close_matches(key, rest[:1000], n=1, cutoff=0.85)
            may_be_absent = partial or (is_standard({key, *totals}) and len(totals) == 1)
            if near or not may_be_absent or (len(rest) > 1 and unsorted):
                hint = f"Did you mean {shown[near[0]]!r}?" if near else "Name one of these."
                raise InputError(
                    f"{setting!r} is {getattr(settings, setting)!r}, which no row has. {holds} {hint}"
                )
    if len(totals) > 2 and unsorted:
        raise InputError(
            f"{holds} An outcome needs two values. {ONE_AGAINST_THE_REST} If the other labels never reach "
            "this decision, set both 'positive' and 'negative', and 'others' to \"exclude\". Or set 'label' "
            "if this is the wrong column."
        )

    notes = []
    if positive is None:
        if negative is not None and rest:
            positive = rest.pop()
        elif is_standard(totals) or not totals or negative is not None:
            positive = "0" if negative == "1" else "1"
        else:
            raise InputError(
                f"{holds} Which is the outcome that you want to catch? Set 'positive' (--positive)."
            )
        if shown.get(positive, "1") != "1":
            notes.append(f"Took {shown[positive]!r} as the positive outcome.")
    if negative is None:
        negative = next((key for key in rest if key != positive), "1" if positive == "0" else "0")
    unknown = sorted({fold(text) for text in counts if keys[text] not in totals} - {""})
    if unknown:
        notes.append(f"Took {', '.join(map(repr, unknown))} as an unknown outcome.")
    if unknown and len(totals) == 1 and not partial:
        raise InputError(
            f"{holds} {notes[-1]} If that is a real outcome, name it as 'negative' or 'positive'."
        )

    known = {positive: POSITIVE, negative: NEGATIVE}
    if against_rest and any(key not in known for key in totals):
        negatives = sorted(key for key in totals if key != positive)
        if twins := [key for key in negatives if label_key(key.strip(".,;:!'\"")) == positive]:
            raise InputError(
                f"{holds} {shown[twins[0]]!r} would count as negative, though it looks like "
                f"{settings.positive!r}. Write that label one way."
            )
        known |= dict.fromkeys(negatives, NEGATIVE)
        notes.append(f"Took {listing((shown[key] for key in negatives), _MOST_SHOWN)} as negative.")
        shown[negative] = f"not {shown.get(positive, settings.positive)}"
    return LabelReading(
        {text: known.get(key, OTHER) if key in totals else UNKNOWN for text, key in keys.items()},
        shown.get(positive, settings.positive or positive),
        shown.get(negative, settings.negative or (negative if is_standard({positive}) else "other")),
        tuple(notes),
    )


def outcomes_by_code(
    texts: Sequence[str], times: Floats | Ints, settings: Settings, *, partial: bool
) -> tuple[NDArray[np.int8], LabelReading]:
    """The outcome of each text, given how often it occurs. Two codes may share a text."""
    counts: dict[str, float] = {}
    for code in np.flatnonzero(times).tolist():
        counts[texts[code]] = counts.get(texts[code], 0) + times[code]
    reading = read_labels(counts, settings, partial=partial)
    return np.array([reading.outcomes.get(text, UNKNOWN) for text in texts], np.int8), reading
