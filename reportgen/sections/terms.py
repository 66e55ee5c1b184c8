"""The words of each preset, which all documents share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.settings import Settings
from reportgen.settings.presets import Preset
from reportgen.settings.words import Nouns


@dataclass(frozen=True)
class Terms:
    nouns: Mapping[str, str] = field(default_factory=dict)
    # By payoff cell, to follow "each". {case} is the user's noun.
    outcomes: Mapping[str, str] = field(default_factory=dict)
    # What is done with a case that is left alone, where the job speaks of that: "approve", "approving".
    passing: tuple[str, str] | None = None


TERMS: dict[Preset | None, Terms] = {
    None: Terms(),
    "fraud": Terms(
        {"case": "transaction", "action": "review", "event": "fraud", "positives": "frauds"},
        {
            "tp": "fraud caught",
            "fp": "false alarm",
            "fn": "fraud let through",
            "tn": "good {case} let through",
        },
    ),
    "churn": Terms(
        {"case": "customer", "action": "contact", "event": "leaving", "positives": "churners"},
        {
            "tp": "churner reached",
            "fp": "needless contact",
            "fn": "churner not reached",
            "tn": "loyal {case} left alone",
        },
    ),
    "lending": Terms(
        {"case": "application", "action": "decline", "event": "going bad", "positives": "bad loans"},
        {
            "tp": "bad loan avoided",
            "fp": "good loan turned away",
            "fn": "bad loan made",
            "tn": "good loan made",
        },
        ("approve", "approving"),
    ),
    "screening": Terms(
        {"case": "patient", "action": "refer", "event": "the condition"},
        {"tp": "case found", "fp": "needless referral", "fn": "missed case", "tn": "{case} rightly cleared"},
    ),
    "automation": Terms(
        {"action": "review", "event": "an error", "positives": "errors"},
        {
            "tp": "review of a wrong answer",
            "fp": "review of a right answer",
            "fn": "automated error",
            "tn": "right automated answer",
        },
        ("automate", "automating"),
    ),
}


def nouns_of(settings: Settings) -> Nouns:
    """The user's nouns, and the preset's for those that the user left out."""
    own = settings.nouns.model_dump(exclude_defaults=True) if settings.nouns else {}
    preset = dict(TERMS[settings.preset].nouns)
    if "event" in own:
        preset.pop("positives", None)
    if preset and settings.actions and len(settings.actions) == 2:
        preset["action"] = list(settings.actions)[1]
    return Nouns.read(preset | own)
