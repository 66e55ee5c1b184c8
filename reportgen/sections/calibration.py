"""Whether scores near the cut can be read as chances, in plain words."""

from reportgen.analysis.memo_results import MemoResults
from reportgen.sections.wording import Wording


def calibration_sentence(r: MemoResults, w: Wording) -> str:
    found, numbers = r.calibration, w.numbers
    if found is None:
        return (
            "These scores are not probabilities, so the chance at each score is estimated from the outcomes."
        )
    use = "the formula" if r.formula_threshold is not None else "them as chances"
    conclusion = {
        "sound": f"So the scores are about right there, and you can trust {use}.",
        "overstates": f"So the scores overstate the chance there, and you cannot trust {use}.",
        "understates": f"So the scores understate the chance there, and you cannot trust {use}.",
        "unknown": f"That is too little evidence to say whether you can trust {use}.",
    }[found.finding]
    seen, percent = found.observed, numbers.percent
    return (
        f"Of the {w.counted(found.cases)} that score {numbers.exact(found.low_score)} to "
        f"{numbers.exact(found.high_score)}, the model expects {percent(found.predicted)} to be positive, "
        f"and {percent(seen.value)} were (95% interval {percent(seen.low)} to {percent(seen.high)}). "
        f"{conclusion}"
    )
