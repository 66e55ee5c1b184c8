"""Breast cancer screening, where one miss is as bad as about a hundred false alarms.

The data is scikit-learn's copy of the Wisconsin diagnostic set (Wolberg, Street and Mangasarian, UCI).
"""

from pathlib import Path

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import reportgen

OUTPUT = Path(__file__).parents[1] / "output"


def screening_memo() -> reportgen.Report:
    features, benign = load_breast_cancer(return_X_y=True)
    malignant = 1 - benign
    model = make_pipeline(StandardScaler(), LogisticRegression())
    chances = cross_val_predict(model, features, malignant, cv=5, method="predict_proba")[:, 1]
    return reportgen.analyze(
        label=malignant,
        score=chances,
        preset="screening",
        payoff=[[0, -1], [-100, 1]],
        target_recall="99%",
        title="Breast cancer screening",
        data_note="Wisconsin diagnostic data (UCI), scored by five-fold cross-validation",
        nouns={"event": "cancer"},
    )


if __name__ == "__main__":
    OUTPUT.mkdir(exist_ok=True)
    report = screening_memo()
    report.save(*(OUTPUT / f"breast-cancer.{suffix}" for suffix in ("pdf", "html", "json")))
    print(report.headline)
