"""How a scikit-learn classifier's output becomes a score in which high means positive, and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.utils.validation import check_is_fitted

from reportgen.analysis.core.policy import Policy, Threshold
from reportgen.cases import Floats
from reportgen.errors import InputError, listing
from reportgen.inputs.arrow import cell_text
from reportgen.inputs.values.labels import label_key

PROBABILITY, MARGIN = "predict_proba", "decision_function"


@dataclass(frozen=True)
class Response:
    """An estimator, the method that gives its scores, and the class that they are for."""

    estimator: Any
    method: str
    positive: Any

    def predict(self, features: Any) -> Floats:
        """From a fitted estimator. One column of margins is for the second class."""
        classes = np.asarray(self.estimator.classes_).tolist()
        if self.positive not in classes or len(classes) < 2:
            raise InputError(
                f"A model was trained on cases of {listing(classes)} alone. Use stratified folds, and no "
                "more of them than there are cases of the rarer class."
            )
        values, column = (
            np.asarray(getattr(self.estimator, self.method)(features)),
            classes.index(self.positive),
        )
        return values[:, column] if values.ndim == 2 else values if column else -values


def scoring_method(estimator: Any) -> str | None:
    return next((method for method in (PROBABILITY, MARGIN) if hasattr(estimator, method)), None)


def is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def positive_class(classes: Any, positive: str) -> Any:
    """The class that a label is the text of, in the estimator's own type."""
    known = np.asarray(classes).tolist()
    found = [each for each in known if label_key(cell_text(each)) == label_key(positive)]
    if len(found) != 1:
        raise InputError(
            f"The positive label {positive!r} must be exactly one of the estimator's classes, which are "
            f"{listing(known)}. Use the same labels throughout, each spelt one way."
        )
    return found[0]


def assumed_response(estimator: Any, method: str | None, positive: str, is_probability: bool) -> Response:
    """For a memo that was made from scores alone."""
    if estimator is None:
        raise InputError("This memo was made from scores alone. Give the estimator that made them.")
    if method is None and not is_probability:
        raise InputError(
            f"The memo's scores are not probabilities. If they are the estimator's {MARGIN} as it is, say "
            f"so: response_method={MARGIN!r}."
        )
    if is_fitted(estimator):
        label = positive_class(estimator.classes_, positive)
    else:
        # 1 also equals True and 1.0.
        whole = positive.removeprefix("-").isdecimal()
        label = int(positive) if whole else {"true": True, "false": False}.get(positive, positive)
    return Response(estimator, method or PROBABILITY, label)


def plain_threshold(policy: Policy | None) -> float:
    """The threshold, where that is all there is to the policy."""
    if policy is None:
        fault = "This memo recommends no policy. Give it a 'payoff' or a 'capacity'"
    elif not isinstance(policy, Threshold):
        fault = f"This memo's advice is not a threshold: {policy} Use reportgen.apply"
    elif policy.direction == "low":
        fault = "This memo flags low scores, and a FixedThresholdClassifier high ones. Use reportgen.apply"
    else:
        return policy.threshold
    raise InputError(f"{fault}.")


def fixed_threshold(response: Response, threshold: float) -> Any:
    if response.method not in (PROBABILITY, MARGIN) or not hasattr(response.estimator, response.method):
        raise InputError(
            f"The threshold is for {response.method}, and {type(response.estimator).__name__} gives no such "
            "scores. Give the estimator that made the memo's scores."
        )
    return FixedThresholdClassifier(
        response.estimator, threshold=threshold, pos_label=response.positive, response_method=response.method
    )
