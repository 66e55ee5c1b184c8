import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    KFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier

import reportgen
from reportgen import InputError, from_estimator, payoff_scorer
from tests.scenarios import sigmoid

PAYOFF = {"fp": -1, "fn": -6}
generator = np.random.default_rng(0)
X = pd.DataFrame(generator.normal(size=(1500, 3)), columns=["a", "b", "c"])
Y = (generator.random(len(X)) < sigmoid(2 * X.a - X.b - 2.5)).astype(int).to_numpy()
# The positive class sorts first, where scikit-learn's habit is to take the last.
WORDS = np.where(Y, "fraud", "honest")


def auc(report, model=None):
    stored = report.to_dict()
    return (stored["models"][model] if model else stored)["metrics"]["auc"]


def counted(report):
    return [report.to_dict()["policies"]["recommended"][cell] for cell in ("tn", "fp", "fn", "tp")]


def test_the_memo_is_that_of_the_out_of_fold_predictions():
    scores = cross_val_predict(LogisticRegression(), X, Y, cv=KFold(4), method="predict_proba")[:, 1]
    report = from_estimator(LogisticRegression(), X, Y, KFold(4), payoff=PAYOFF)
    expected = reportgen.analyze(label=Y, score=scores, payoff=PAYOFF)
    assert report.to_dict()["policies"] == expected.to_dict()["policies"]
    assert "LogisticRegression (predict_proba), by 4-fold cross-validation" in report.to_html()


@pytest.mark.parametrize("kind", [LogisticRegression, RidgeClassifier])
@pytest.mark.parametrize(
    ("labels", "positive"), [(WORDS, "fraud"), (1 - Y, 0), (Y == 1, None), (Y * 1.0, None)]
)
def test_the_classifier_flags_what_the_memo_counted(kind, labels, positive):
    model = kind().fit(X[:500], labels[:500])
    report = from_estimator(model, X[500:], labels[500:], "prefit", payoff=PAYOFF, positive=positive)
    assert auc(report) > 0.85 and report.results.data.is_probability == (kind is LogisticRegression)
    assert "already fitted" in report.notices[-1]
    flagged = report.to_classifier().predict(X[500:]) == labels[Y.argmax()]
    assert confusion_matrix(Y[500:], flagged).ravel().tolist() == counted(report)


def test_class_weights_reach_the_classes_that_they_name():
    reports = [
        from_estimator(LogisticRegression(class_weight={1 + shift: 9}), X, Y + shift, positive=1 + shift)
        for shift in (0, 1)
    ]
    assert reports[0].to_dict()["metrics"] == reports[1].to_dict()["metrics"]


def test_models_share_their_folds_and_the_winner_becomes_the_classifier():
    models = {"near": KNeighborsClassifier(1), "linear": LogisticRegression(), "same": LogisticRegression()}
    shuffling = KFold(3, shuffle=True, random_state=np.random.RandomState(0))
    report = from_estimator(models, X, WORDS, shuffling, positive="fraud", payoff=PAYOFF)
    assert auc(report, "linear") == auc(report, "same") > auc(report, "near")
    classifier = report.to_classifier().fit(X, WORDS)
    assert classifier.estimator is models["linear"] and classifier.threshold == report.threshold


def test_training_data_is_never_scored():
    memoriser = KNeighborsClassifier(1).fit(X, Y)
    with pytest.raises(InputError, match="already fitted"):
        from_estimator(memoriser, X, Y)
    assert auc(from_estimator(memoriser, X, Y, cv=5)) < 0.8
    for frozen in (FrozenEstimator(memoriser), CalibratedClassifierCV(FrozenEstimator(memoriser))):
        with pytest.raises(InputError, match="frozen"):
            from_estimator(frozen, X, Y, cv=5)
    everyone = np.arange(len(X))
    with pytest.raises(InputError, match="same case"):
        from_estimator(memoriser, X, Y, cv=[(everyone, everyone)])


def test_groups_are_kept_whole():
    customer = np.arange(len(X)) // 3
    repeated, labels, model = X.iloc[customer], Y[customer], KNeighborsClassifier(1)
    assert auc(from_estimator(model, repeated, labels)) > 0.95
    assert auc(from_estimator(model, repeated, labels, group=customer)) < 0.8
    beside = pd.DataFrame({"customer": customer, "w": np.arange(len(X)) % 7})
    report = from_estimator(model, repeated, labels, GroupKFold(3), data=beside, group="customer", weight="w")
    assert auc(report) < 0.8
    with pytest.raises(InputError, match="same group"):
        from_estimator(model, repeated, labels, KFold(3, shuffle=True, random_state=0), group=customer)


def test_columns_are_found_in_x_and_a_third_class_is_trained_on():
    features, labels = X.assign(amount=np.exp(X.c + 2)), np.where(X.c > 1.5, "other", WORDS)
    settings = {"positive": "fraud", "negative": "honest", "payoff": {"fp": -2, "fn": "-amount"}}
    report = from_estimator(
        LogisticRegression(max_iter=2000),
        features,
        labels,
        3,
        others="exclude",
        allow_missing=True,
        **settings,
    )
    assert report.results.data.rows == (labels != "other").sum() and auc(report) > 0.85
    assert "amount" in report.results.data.mean_amounts


@pytest.mark.parametrize(
    ("model", "labels", "options", "message"),
    [
        (LinearRegression(), Y, {}, "must be a classifier"),
        (LogisticRegression, Y, {}, "must be a classifier"),
        ({}, Y, {}, "empty"),
        (LogisticRegression(), WORDS, {}, "Set 'positive'"),
        (LogisticRegression(), Y[1:], {}, "1,500 rows and y has 1,499"),
        (LogisticRegression(), "fraud", {}, "the column itself"),
        (LogisticRegression(), np.append(Y[1:], np.nan), {}, "no outcome for 1"),
        (LogisticRegression(), 0 * Y, {}, "only one class"),
        (LogisticRegression(), Y, {"cv": "prefit"}, "needs a fitted model"),
        (LogisticRegression(), Y, {"cv": TimeSeriesSplit()}, "exactly once"),
        (LogisticRegression(), Y, {"cv": 1}, "cannot split"),
        (LogisticRegression(), Y, {"direction": "low"}, "Leave out"),
        (LogisticRegression(), Y, {"capacty": "5%"}, "Did you mean 'capacity'"),
    ],
)
def test_mistakes_are_named(model, labels, options, message):
    with pytest.raises(InputError, match=message):
        from_estimator(model, X, labels, **options)


def test_a_memo_of_scores_alone_makes_a_classifier_too():
    model = LogisticRegression().fit(X, WORDS)
    settings = {"label": WORDS, "positive": "fraud", "payoff": PAYOFF}
    report = reportgen.analyze(score=model.predict_proba(X)[:, 0], **settings)
    for classifier in (report.to_classifier(model), report.to_classifier(LogisticRegression()).fit(X, WORDS)):
        assert confusion_matrix(Y, classifier.predict(X) == "fraud").ravel().tolist() == counted(report)
    with pytest.raises(InputError, match="gives no such scores"):
        report.to_classifier(RidgeClassifier())
    margins = reportgen.analyze(score=-model.decision_function(X), **settings)
    with pytest.raises(InputError, match="not probabilities"):
        margins.to_classifier(model)
    flagged = margins.to_classifier(model, response_method="decision_function").predict(X) == "fraud"
    assert confusion_matrix(Y, flagged).ravel().tolist() == counted(margins)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "no policy"),
        ({"payoff": PAYOFF, "score": -X.a, "direction": "low"}, "flags low scores"),
        (
            {"payoff": {"fp": -9, "fn": "-size"}, "amounts": {"size": np.exp(2 * X.c + 2)}},
            "by both “a” and size",
        ),
        ({"payoff": PAYOFF, "score": X.a > -1, "capacity": "5%"}, "a random"),
        ({"payoff": {"fp": -1, "fn": -99}, "score": np.zeros(len(X))}, "every case"),
    ],
)
def test_only_a_plain_threshold_makes_a_classifier(settings, message):
    with pytest.raises(InputError, match=message):
        reportgen.analyze(**{"label": Y, "score": X.a, **settings}).to_classifier(LogisticRegression())


def earned(flagged, weights=None):
    return np.average(np.where(flagged, -1 * (Y == 0), -6 * Y), weights=weights)


def test_the_scorer_gives_the_payoff_per_case():
    model = LogisticRegression().fit(X, WORDS)
    chance, weights = model.predict_proba(X)[:, 0], np.arange(len(X)) % 4
    for threshold, cut in (("formula", 1 / 7), ("predict", 0.5), (0.3, 0.3)):
        scorer = pickle.loads(pickle.dumps(payoff_scorer(PAYOFF, threshold=threshold, positive="fraud")))
        assert scorer(model, X, WORDS) == pytest.approx(earned(chance >= cut))
        assert scorer(model, X, WORDS, sample_weight=weights) == pytest.approx(earned(chance >= cut, weights))
    memo = reportgen.analyze(label=Y, score=chance, payoff=PAYOFF, capacity="10%").to_dict()
    tuned = payoff_scorer(PAYOFF, positive="fraud", capacity="10%")(model, X, WORDS)
    assert tuned == pytest.approx(memo["policies"]["recommended"]["out_of_sample"]["payoff_per_case"])


def test_the_scorer_does_not_punish_a_good_ranking_for_its_calibration():
    plain, skewed = (LogisticRegression(class_weight=each).fit(X, Y) for each in (None, {0: 1, 1: 30}))
    assert roc_auc_score(Y, skewed.decision_function(X)) > 0.88
    tuned, formula = payoff_scorer(PAYOFF), payoff_scorer(PAYOFF, threshold="formula")
    assert tuned(skewed, X, Y) == pytest.approx(tuned(plain, X, Y), abs=0.02)
    assert formula(skewed, X, Y) < formula(plain, X, Y) - 0.15
    assert tuned(DummyClassifier().fit(X, Y), X, Y) == pytest.approx(
        max(earned(True), earned(False)), abs=0.05
    )


def test_a_grid_search_selects_by_payoff():
    search = GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": [1, 40]}, scoring=payoff_scorer(PAYOFF), cv=3
    )
    assert search.fit(X, Y).best_params_ == {"n_neighbors": 40}
    own = FixedThresholdClassifier(LogisticRegression())
    search = GridSearchCV(own, {"threshold": [0.9, 0.15, 0.001]}, scoring=payoff_scorer(PAYOFF), cv=3)
    assert search.fit(X, Y).best_params_ == {"threshold": 0.15}


before_1_7 = pytest.mark.skipif(
    sklearn.__version__.startswith("1.6."), reason="scikit-learn 1.6 handles any scorer's weights differently"
)


@before_1_7
def test_weights_reach_the_scorer_beside_other_scorers():
    scoring, weights = {"payoff": payoff_scorer(PAYOFF, threshold=2), "auc": "roc_auc"}, 1 + 4 * Y
    everyone = np.arange(len(X))
    search = GridSearchCV(DummyClassifier(), {}, scoring=scoring, refit=False, cv=[(everyone, everyone)])
    results = search.fit(X, Y, sample_weight=weights).cv_results_
    assert results["mean_test_payoff"] == pytest.approx([earned(False, weights)])


@pytest.mark.parametrize("beside_others", [False, True])
@pytest.mark.parametrize("wanted", [True, False, "stakes", pytest.param(None, marks=before_1_7)])
def test_metadata_routing_treats_the_scorer_as_one_of_its_own(wanted, beside_others):
    weights, everyone = 1 + 4 * Y, [(np.arange(len(Y)),) * 2]
    with config_context(enable_metadata_routing=True):
        scorer = payoff_scorer(PAYOFF, threshold=2)
        if wanted is not None:
            scorer = pickle.loads(pickle.dumps(scorer.set_score_request(sample_weight=wanted)))
        model = LogisticRegression().set_fit_request(sample_weight=True)
        scoring = {"score": scorer} if beside_others else scorer
        search = GridSearchCV(model, {"C": [1]}, scoring=scoring, refit=False, cv=everyone)
        metadata = {"sample_weight": weights} | ({"stakes": weights**2} if wanted == "stakes" else {})
        if wanted is None:
            with pytest.raises(UnsetMetadataPassedError, match="set_score_request"):
                search.fit(X, Y, **metadata)
            return
        used = {True: weights, False: None, "stakes": weights**2}[wanted]
        assert search.fit(X, Y, **metadata).cv_results_["mean_test_score"] == pytest.approx(
            [earned(False, used)]
        )


def test_the_scorer_finds_amounts_in_x():
    features = X.assign(c=np.exp(X.c))
    model = LogisticRegression().fit(features, Y)
    flagged = model.predict(features) == 1
    scorer = payoff_scorer({"fp": -1, "fn": "-c"}, threshold="predict")
    assert scorer(model, features, Y) == pytest.approx(np.where(flagged, Y - 1, -features.c * Y).mean())
    with pytest.raises(InputError, match="X must be a frame"):
        scorer(model, features.to_numpy(), Y)
