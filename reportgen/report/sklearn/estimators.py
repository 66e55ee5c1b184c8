"""``from_estimator``: a memo from scikit-learn classifiers, on cases that they were not trained on."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Unpack

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv, cross_validate

from reportgen.analysis.guards import check_sample
from reportgen.analysis.memo.analysis import MemoAnalysis
from reportgen.analysis.memo.curves import OwnMetric
from reportgen.analysis.tuning.recommender import sample_of
from reportgen.cases import UNKNOWN, Cases, Floats, Ints
from reportgen.errors import InputError
from reportgen.inputs.columns import named_columns
from reportgen.inputs.load import load_cases
from reportgen.inputs.table import tidy_names
from reportgen.report.arguments import read_arguments
from reportgen.report.memo.report import Report
from reportgen.report.sklearn.responses import MARGIN, Response, is_fitted, positive_class, scoring_method
from reportgen.sections.wording import series
from reportgen.settings import Settings
from reportgen.settings.keywords import Keywords

PREFIT, USUAL_FOLDS = "prefit", 5
Splits = list[tuple[Ints, Ints]]


def from_estimator(
    model: Any,
    X: Any,
    y: Any,
    cv: Any = None,
    *,
    data: object = None,
    n_jobs: int | None = None,
    params: dict[str, Any] | None = None,
    metrics: Mapping[str, OwnMetric] | None = None,
    **settings: Unpack[Keywords],
) -> Report:
    """Write the memo of a scikit-learn classifier, from cases that it was not trained on.

    Parameters
    ----------
    model : classifier, or dict of classifiers by name
        Several models are compared.
    X, y : array-like
        The features and the true labels.
    cv : int, splitter, list of splits or "prefit", default 5
        The folds on which copies of the model are trained. "prefit" scores ``X`` with the fitted model.
    data : data frame or path, optional
        Holds the columns that the settings name. By default they are looked for in ``X``.
    n_jobs, params : optional
        Passed to ``sklearn.model_selection.cross_validate``.
    metrics : dict of functions, optional
        Your own performance curves by name, such as ``{"F1": lambda tp, fp, fn, tn: ...}``.
    **settings
        As for ``analyze``.

    Returns
    -------
    Report
        The memo. Its ``to_classifier`` gives the model at the recommended threshold.

    Raises
    ------
    InputError
        If the data or a setting is wrong. The message says how to fix it.

    Examples
    --------
    >>> import reportgen
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = make_classification(300, random_state=0)
    >>> report = reportgen.from_estimator(LogisticRegression(), X, y, payoff={"fp": -1, "fn": -5})
    >>> report.policy.rule
    'threshold'
    """
    models = _named(model)
    prefit = isinstance(cv, str) and cv == PREFIT
    methods = {name: _checked_method(each, cv, prefit) for name, each in models.items()}
    if prefit and params:
        raise InputError("'params' is for fitting, and cv='prefit' fits nothing. Leave one of them out.")
    _check_cases(X, y)
    source, arrays = read_arguments(data, {**settings, "label": y})
    given, frame = _checked_settings(source.settings, settings, methods), source.frame
    if data is None and hasattr(X, "columns") and any(name not in arrays for _, name in named_columns(given)):
        frame = X

    # Reading with stand-in scores finds the positive label, and any fault, before the slow training.
    stand_ins = arrays | {"score": dict.fromkeys(models, np.zeros(len(y)))}
    positive = _positive_label(frame, given, stand_ins)
    responses, scores = {}, {}
    if prefit:
        origin = "which was already fitted: the figures hold only if it was not trained on these cases"
        for name, each in models.items():
            responses[name] = Response(each, methods[name], positive_class(each.classes_, positive))
            scores[name] = responses[name].predict(X)
    else:
        rows = _every_row(frame, given, stand_ins)
        labels = _labels(y, rows, given)
        splits, classes = _splits(cv, X, labels, rows.group, given.seed), np.unique(labels)
        whole = "" if rows.group is None else ", with each group kept whole"
        origin = f"by {len(splits)}-fold cross-validation{whole}: no case was scored by a model trained on it"
        for name, each in models.items():
            responses[name] = Response(each, methods[name], positive_class(classes, positive))
            scores[name] = _out_of_fold(responses[name], X, labels, splits, n_jobs=n_jobs, params=params)

    cases, completed = load_cases(frame, given, arrays=arrays | {"score": scores})
    note = f"Scores are from {series(_described(each) for each in responses.values())}, {origin}."
    cases = replace(cases, origin=replace(cases.origin, notes=(*cases.origin.notes, note)))
    return Report(MemoAnalysis(cases, completed, metrics), source.files(), responses)


def _named(model: Any) -> dict[str, Any]:
    if not isinstance(model, Mapping):
        return {"score": model}
    if not model:
        raise InputError("The dict of models is empty. Give one or more, by name.")
    return dict(zip(tidy_names([str(name) for name in model]), model.values(), strict=True))


def _described(response: Response) -> str:
    last = getattr(response.estimator, "steps", [(None, response.estimator)])[-1][1]
    return f"{type(last).__name__} ({response.method})"


def _checked_method(model: Any, cv: Any, prefit: bool) -> str:
    name, method = type(model).__name__, scoring_method(model)
    if method is None or isinstance(model, type) or not hasattr(model, "fit"):
        raise InputError(
            f"The model is a {name}, and must be a classifier with predict_proba or decision_function. "
            "For scores that you have already, use reportgen.analyze."
        )
    if prefit:
        if not is_fitted(model):
            raise InputError(
                f"cv='prefit' needs a fitted model, and this {name} is not. Fit it, or use cv=5."
            )
    elif _stays_fitted(model):
        raise InputError(
            f"This {name} is or holds a frozen classifier, which cross-validation cannot train afresh. "
            "Give a test set with cv='prefit', or the classifier unfrozen."
        )
    elif cv is None and is_fitted(model):
        raise InputError(
            f"This {name} is already fitted. If it has never seen these cases, use cv='prefit'. If it was "
            "trained on them, use cv=5, which scores each case with a copy that did not see it."
        )
    return method


def _stays_fitted(model: Any) -> bool:
    parts = (model, *model.get_params().values())
    frozen = any(isinstance(part, FrozenEstimator) and is_classifier(part) for part in parts)
    return frozen or is_fitted(clone(model))


def _check_cases(features: Any, labels: Any) -> None:
    if np.ndim(labels) == 0:
        raise InputError("y holds the outcome of each case. Give the column itself, such as frame['fraud'].")
    rows = features.shape[0] if hasattr(features, "shape") else len(features)
    if rows != len(labels):
        raise InputError(f"X has {rows:,} rows and y has {len(labels):,}. Give one outcome for each case.")


def _checked_settings(settings: Settings, given: Mapping[str, Any], methods: Mapping[str, str]) -> Settings:
    if settings.automates:
        raise InputError(
            "The automation preset reads predictions, and not a model. From chances = model.predict_proba(X) "
            "on a test set, call reportgen.analyze(preset='automation', label=y, "
            "predicted=model.classes_[chances.argmax(axis=1)], score=chances.max(axis=1))."
        )
    if "label" in given or "score" in given or "predicted" in given or settings.direction != "high":
        raise InputError(
            "The outcomes are y and the scores are the model's, with high meaning positive. "
            "Leave out 'label', 'score', 'predicted' and 'direction'."
        )
    update: dict[str, Any] = {"label": None, "score": (), "predicted": None}
    if set(methods.values()) == {MARGIN}:
        update["probability"] = False
    elif MARGIN not in methods.values() and settings.probability is None:
        update["probability"] = True
    return settings.model_copy(update=update)


def _positive_label(frame: object, settings: Settings, arrays: Mapping[str, Any]) -> str:
    cases, completed = load_cases(frame, settings, arrays=arrays)
    check_sample(sample_of(cases, completed), completed.payoff)
    return cases.origin.positive


def _every_row(frame: object, settings: Settings, arrays: Mapping[str, Any]) -> Cases:
    """The outcomes and groups, with no row left out for a gap in another column."""
    unused = dict.fromkeys(("payoff", "weight", "count", "baseline", "date", "id")) | {"segment": ()}
    kept = {role: values for role, values in arrays.items() if role in ("label", "score", "group")}
    return load_cases(frame, settings.model_copy(update=unused), arrays=kept, outcomes="partial")[0]


def _labels(y: Any, rows: Cases, settings: Settings) -> Any:
    labels = np.asarray(y).ravel()
    # With both labels named, a third is a class to train on, though the memo leaves its cases out.
    named = settings.positive is not None and settings.negative is not None
    unknown = [each for each in labels[rows.outcome == UNKNOWN].tolist() if not (named and _is_class(each))]
    if unknown:
        raise InputError(
            f"y has no outcome for {len(unknown):,} cases, and training needs one. Leave those rows out."
        )
    return labels


def _is_class(label: Any) -> bool:
    return isinstance(label, str | int | float) and label == label


def _splits(cv: Any, features: Any, labels: Any, groups: Ints | None, seed: int) -> Splits:
    """Drawn once, so that every model has the same."""
    try:
        if cv is None or isinstance(cv, Integral):
            kind = StratifiedKFold if groups is None else StratifiedGroupKFold
            cv = kind(USUAL_FOLDS if cv is None else cv, shuffle=True, random_state=seed % 2**32)
        splitter = check_cv(cv)
        # A splitter that takes no groups warns of them. Its splits are checked below.
        takes_groups = groups is not None and splitter.get_metadata_routing().consumes("split", ["groups"])
        pairs = splitter.split(features, labels, groups if takes_groups else None)
        everyone = np.arange(len(labels))
        splits = [(everyone[train], everyone[test]) for train, test in pairs]
    except (ValueError, IndexError) as error:
        raise InputError(
            f"'cv' cannot split these cases: {error} Or use cv='prefit' on a test set."
        ) from None
    tested = np.concatenate([everyone[:0], *(test for _, test in splits)])
    if not np.array_equal(np.sort(tested), everyone):
        raise InputError(
            "'cv' must hold out each case exactly once, as KFold does. For a split by time, fit the model on "
            "the earlier cases, and give the later ones with cv='prefit'."
        )
    units = everyone if groups is None else groups
    if any(np.isin(units[test], units[train]).any() for train, test in splits):
        raise InputError(
            f"'cv' trains and tests on the same {'case' if groups is None else 'group'}, which would flatter "
            "the model. Give a number of folds, or a splitter such as GroupKFold."
        )
    return splits


def _out_of_fold(response: Response, features: Any, labels: Any, splits: Splits, **options: Any) -> Floats:
    """Not ``cross_val_predict``, which renumbers the classes, so that a ``class_weight`` goes astray."""

    def keep_scores(copy: Any, held_out: Any, _: Any) -> float:
        # On the copy, which is all that comes back from another process.
        copy.held_out_scores_ = replace(response, estimator=copy).predict(held_out)
        return 0.0

    trained = cross_validate(
        response.estimator,
        features,
        labels,
        cv=splits,
        scoring=keep_scores,
        return_estimator=True,
        error_score="raise",
        **options,
    )["estimator"]
    parts = [copy.held_out_scores_ for copy in trained]
    return np.concatenate(parts)[np.argsort(np.concatenate([test for _, test in splits]))]
