"""What a report tells an engine, so that it can count those thresholds exactly."""

from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.analysis.core.policy import Policy


@dataclass(frozen=True)
class Printed:
    """What a report prints counts for."""

    policies: Iterable[Policy] = ()
    # Scores, turned so that high is positive, at which a share of the cases or of the positives is reached.
    ranks: Iterable[float] = ()
