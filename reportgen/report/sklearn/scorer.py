"""``payoff_scorer``: choosing among scikit-learn models by what they earn."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.metrics import make_scorer
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

from reportgen.analysis.core.counts import PayoffMatrix
from reportgen.analysis.core.limits import Limits
from reportgen.analysis.core.policy import Threshold
from reportgen.analysis.core.sample import Sample
from reportgen.analysis.guards import check_sample
from reportgen.analysis.tuning.cross_fitting import CrossFit
from reportgen.analysis.tuning.tuner import Tuner
from reportgen.cases import Floats
from reportgen.errors import InputError
from reportgen.inputs.load import load_cases
from reportgen.report.sklearn.responses import PROBABILITY, Response, positive_class, scoring_method
from reportgen.settings import Settings
from reportgen.settings.values import parse_number

_WAYS = ("tuned", "formula", "predict")


def payoff_per_case(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """Only a signature, from which scikit-learn learns what metadata the scorer takes."""
    raise TypeError("A payoff scorer is called as scorer(estimator, X, y).")


@dataclass(frozen=True)
class PayoffScorer:
    """Called as ``scorer(estimator, X, y)``, it gives the payoff per case."""

    settings: Settings
    threshold: str | float
    # make_scorer cannot score here, since its metric sees neither X nor the estimator. It does answer
    # whatever a search asks about weights, with metadata routing or without.
    _stand_in: Any = field(default_factory=lambda: make_scorer(payoff_per_case), repr=False, compare=False)

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        payoff = self.settings.payoff
        assert payoff is not None
        if payoff.columns and not hasattr(X, "columns"):
            raise InputError(f"The payoff uses {payoff.columns[0]!r}, so X must be a frame with that column.")
        way = "predict" if self.threshold == "tuned" and _decides(estimator) else self.threshold
        if way == "predict" and self.settings.capacity is not None:
            raise InputError(
                f"{type(estimator).__name__} sets its own threshold, so it can obey no capacity."
            )
        arrays = {"label": np.asarray(y), "score": self._scores(estimator, X, way)}
        if sample_weight is not None:
            arrays["weight"] = np.asarray(sample_weight)
        # The scores are the estimator's own, so there is nothing to doubt or mend in them.
        as_given = self.settings.model_copy(update={"probability": False})
        cases, settings = load_cases(X if payoff.columns else None, as_given, arrays=arrays)
        assert settings.payoff is not None
        sample = Sample(cases, base_rate=settings.base_rate)
        if way == "tuned":
            check_sample(sample, settings.payoff)
            tuning = Tuner(CrossFit(sample, settings.seed)).tune(settings.payoff, Limits.of(settings))
            assert tuning is not None
            flagged = tuning.best.sums
        else:
            threshold = (
                0.5 if way == "predict" else payoff.formula_threshold if way == "formula" else float(way)
            )
            assert threshold is not None
            flagged = sample.flagged(Threshold("score", "high", threshold))[0]
        payoffs = PayoffMatrix.of(settings.payoff, sample.amounts)
        return payoffs.payoff(flagged, sample.total) / float(sample.total[:, 0].sum())

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Under metadata routing: whether to score with ``sample_weight``, or the name that it goes by."""
        self._stand_in.set_score_request(sample_weight=sample_weight)
        return self

    def get_metadata_routing(self) -> Any:
        return self._stand_in.get_metadata_routing()

    def __getattr__(self, name: str) -> Any:
        # A copy that is being unpickled has no fields yet.
        if name.startswith("__") or name == "_stand_in":
            raise AttributeError(name)
        return getattr(self._stand_in, name)

    def _scores(self, estimator: Any, features: Any, way: str | float) -> Floats:
        positive = positive_class(estimator.classes_, self.settings.positive or "1")
        if way == "predict":
            return np.asarray(np.asarray(estimator.predict(features)) == positive, dtype=float)
        method = scoring_method(estimator)
        if method is None or (way == "formula" and method != PROBABILITY):
            raise InputError(
                f"{type(estimator).__name__} has no {PROBABILITY}, which threshold={way!r} needs. "
                "Use threshold='tuned'."
            )
        return Response(estimator, method, positive).predict(features)


def _decides(estimator: Any) -> bool:
    """Whether it has a threshold of its own to be judged at, or no scores to set one on."""
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    own = isinstance(last, FixedThresholdClassifier | TunedThresholdClassifierCV)
    return own or scoring_method(estimator) is None


def payoff_scorer(
    payoff: Any,
    *,
    threshold: str | float = "tuned",
    positive: Any = None,
    capacity: str | None = None,
    base_rate: float | str | None = None,
) -> PayoffScorer:
    """Make a scorer for ``GridSearchCV`` and ``cross_val_score`` that gives the payoff per case.

    Parameters
    ----------
    payoff : Payoff, dict, str or 2x2 array
        The value of each outcome. Costs are negative.
    threshold : {"tuned", "formula", "predict"} or float, default "tuned"
        Where each model is judged. "tuned" is the policy that a memo would tune for it, cross-fitted within
        the held-out cases. "formula" is the payoff's break-even probability, and "predict" is the model's
        own ``predict``.
    positive : label, optional
        The positive class, if it is not 1.
    capacity : str, optional
        The largest share of cases that a tuned policy may flag, such as "10%".
    base_rate : float or str, optional
        The true share of positives, if the data was rebalanced.

    Returns
    -------
    PayoffScorer
        Called as ``scorer(estimator, X, y)``. Higher is better.

    Examples
    --------
    >>> import reportgen
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = make_classification(300, random_state=0)
    >>> scorer = reportgen.payoff_scorer({"tp": 1, "tn": 1}, threshold="predict")
    >>> model = LogisticRegression().fit(X, y)
    >>> scorer(model, X, y) == model.score(X, y)
    True
    """
    given = {"payoff": payoff, "positive": positive, "capacity": capacity, "base_rate": base_rate}
    settings = Settings.read({name: value for name, value in given.items() if value is not None})
    if settings.payoff is None:
        raise InputError("payoff_scorer needs a payoff, such as {'fp': -120, 'fn': -2400}.")
    if isinstance(threshold, str) and threshold not in _WAYS:
        raise InputError(f"'threshold' is {threshold!r}. Give a number, or one of {', '.join(_WAYS)}.")
    if threshold == "formula" and settings.payoff.columns:
        raise InputError("A payoff with amounts has no one formula threshold. Use threshold='tuned'.")
    if capacity is not None and threshold != "tuned":
        raise InputError("Only a tuned threshold can obey 'capacity'. Leave out 'threshold'.")
    return PayoffScorer(settings, threshold if isinstance(threshold, str) else parse_number(threshold))
