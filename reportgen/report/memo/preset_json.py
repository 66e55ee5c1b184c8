"""The ``preset`` key of a memo's JSON."""

from reportgen.analysis.memo.classes import ClassErrors
from reportgen.analysis.memo.presets import PresetResults, SwapSet, Told
from reportgen.report.plain import Fields


def preset_json(preset: PresetResults) -> Fields:
    subject = preset.subject
    return {
        "name": preset.name,
        "page_one": subject and _told(subject) | {"effect": subject.option.effect},
        "policies": preset.options,
        "cutoffs": [_told(each) for each in preset.cutoffs],
        "bad_rate_curve": [
            {"passed_share": each.passed_share, "bad_rate": each.bad_rate} for each in preset.bad_rate_curve
        ],
        "swap_set": preset.swap_set and _swap_set(preset.swap_set),
        "classes": preset.classes and _classes(preset.classes),
    }


def _told(told: Told) -> Fields:
    return {"policy": told.option.policy, "recall": told.option.expected.recall, **told.figures}


def _swap_set(swaps: SwapSet) -> Fields:
    groups = {
        "approved_by_both": swaps.approved_by_both,
        "newly_approved": swaps.newly_approved,
        "newly_declined": swaps.newly_declined,
        "declined_by_both": swaps.declined_by_both,
    }
    return {"against": swaps.against} | {
        name: {"share": each.share, "cases": each.cases, "bad_rate": each.bad_rate}
        for name, each in groups.items()
    }


def _classes(classes: ClassErrors) -> Fields:
    return {
        "errors": classes.errors,
        "answers": [
            {
                "name": each.name,
                "share": each.share,
                "automated_share": each.automated_share,
                "errors": each.errors,
                "error_rate": each.error_rate,
                "mostly": each.mostly,
                "over_limit": each.over_limit,
            }
            for each in classes.answers
        ],
        "mix_ups": [
            {"actual": each.actual, "predicted": each.predicted, "errors": each.errors, "share": each.share}
            for each in classes.mix_ups
        ],
    }
