"""However scores and labels are written, each command gives what it gives for the plain table."""

import json
import re

import numpy as np
import pytest

import reportgen
from reportgen import InputError
from reportgen.inputs.starter import starter_file
from reportgen.settings import Settings
from tests.weeks import AS_OF, PAYOFF, weeks

PLAIN = {"label": "fraud", "score": "p", "date": "day", "payoff": PAYOFF, "as_of": AS_OF}
DOCUMENTS = [reportgen.analyze, reportgen.approval, reportgen.summary]


@pytest.fixture(scope="module")
def plain():
    frame = weeks(4, 400)
    return frame.assign(p=(3 * frame.p).clip(0, 1).round(3), fraud=frame.fraud.astype(int))


def as_confidence(frame):
    return frame.assign(said=1 * (frame.p > 0.5), p=np.maximum(frame.p, 1 - frame.p).round(3))


WRITINGS = {
    "predicted": (as_confidence, {"predicted": "said"}),
    "others": (
        lambda frame: frame.assign(fraud=np.where(frame.fraud, "fraud", np.resize(["a", "b"], len(frame)))),
        {"positive": "fraud", "others": "negative"},
    ),
    "rounding": (lambda frame: frame.assign(p=frame.p.replace(1.0, 1.00001)), {}),
    "copies": (lambda frame: frame.reset_index().iloc[[*range(len(frame)), *range(300)]], {"id": "index"}),
}


def figures(report):
    result = report.to_dict()
    found = {key: result[key] for key in ("policies", "metrics", "periods") if key in result}
    assert found
    return found


@pytest.mark.parametrize("write", DOCUMENTS)
@pytest.mark.parametrize("writing", WRITINGS)
def test_each_document_has_the_figures_of_the_plain_table(plain, write, writing):
    rewrite, settings = WRITINGS[writing]
    shared = PLAIN | {"current_threshold": 0.3}
    assert not rewrite(plain).equals(plain)
    report = write(rewrite(plain), **shared, **settings)
    assert figures(report) == figures(write(plain, **shared))
    if writing == "predicted":
        assert "and 1 minus it elsewhere" in repr(report.document.sections[:2])


@pytest.mark.parametrize("writing", WRITINGS)
def test_init_writes_it_down_and_the_approval_verifies(plain, tmp_path, writing):
    (rewrite, settings), data, file = WRITINGS[writing], tmp_path / "data.csv", tmp_path / "report.toml"
    rewrite(plain).to_csv(data, index=False)
    file.write_text(starter_file(Settings.read({"data": data, "label": "fraud", **settings}), tmp_path)[0])
    report = reportgen.approval(file, threshold=0.3)
    assert figures(report) == figures(reportgen.approval(plain, label="fraud", score="p", threshold=0.3))
    report.save(tmp_path / "approval.json")
    assert reportgen.verify(tmp_path / "approval.json", data).ok


@pytest.mark.parametrize("writing", WRITINGS)
def test_an_engine_counts_alike_or_names_the_setting(plain, tmp_path, writing):
    (rewrite, settings), data = WRITINGS[writing], tmp_path / "data.parquet"
    rewrite(plain).to_parquet(data)
    if writing in ("predicted", "copies"):
        with pytest.raises(InputError, match=f"'{next(iter(settings))}' .* needs each row"):
            reportgen.analyze(data, engine="duckdb", **PLAIN, **settings)
        return
    found = reportgen.analyze(data, engine="duckdb", **PLAIN, **settings).to_dict()["policies"]["default"]
    flagged = plain.fraud[plain.p >= 0.5]
    assert (found["tp"], found["fp"]) == (flagged.sum(), len(flagged) - flagged.sum())


def test_an_engine_refuses_a_confidence_and_a_prediction_too(plain, tmp_path):
    as_confidence(plain).to_csv(tmp_path / "a.csv", index=False)
    plain.assign(Label=plain.p > 0.5)[["Label", "p"]].to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(InputError, match="Set 'predicted'"):
        reportgen.analyze(tmp_path / "a.csv", engine="duckdb", **PLAIN)
    with pytest.raises(InputError, match="own prediction"):
        reportgen.analyze(tmp_path / "b.csv", engine="duckdb")


def test_a_policy_made_with_predicted_reads_new_cases_alike(plain, tmp_path):
    table, stored = as_confidence(plain), tmp_path / "memo.json"
    memo = reportgen.analyze(table, **PLAIN, predicted=table.said.to_numpy() == 1)
    assert memo.policy == reportgen.analyze(plain, **PLAIN).policy
    reportgen.analyze(table, **PLAIN, predicted="said").save(stored)
    new = table.drop(columns="fraud")
    flagged = reportgen.apply(stored, new).flagged
    assert plain.p[flagged].tolist() == sorted(plain.p[plain.p >= memo.threshold], reverse=True)
    renamed = new.rename(columns={"said": "call"})
    assert reportgen.apply(stored, renamed, predicted="call").flagged.tolist() == flagged.tolist()
    assert reportgen.apply(stored, plain, predicted="").flagged.tolist() == flagged.tolist()
    with pytest.raises(InputError, match="no column 'said' for 'predicted'"):
        reportgen.apply(stored, renamed)
    for write in (reportgen.approval, reportgen.summary):
        chances = write(plain, **PLAIN, policy=stored, probability=True)
        assert figures(write(table, **PLAIN, policy=stored)) == figures(chances)


@pytest.fixture(scope="module")
def mixed(plain):
    """The bureau's points are the better score, and low points mean positive."""
    noise = np.random.default_rng(0).random(len(plain))
    return plain.assign(bureau=(800 - 400 * plain.p).round(), p=(0.3 * plain.p + 0.7 * noise).round(3))


def test_the_advice_on_an_inverted_score_can_be_followed(mixed):
    both = PLAIN | {"score": ["p", "bureau"]}
    for wrong in ("high", "low"):
        with pytest.raises(InputError, match="inverted") as caught:
            reportgen.analyze(mixed, **both, direction=wrong)
        assert re.search(r"--direction (\S+)", str(caught.value))[1] == "p=high,bureau=low"
    with pytest.raises(InputError, match="'bureua', which is not in 'score'"):
        reportgen.analyze(mixed, **both, direction="bureua=low")


@pytest.mark.parametrize("order", [["p", "bureau"], ["bureau", "p"]])
def test_each_score_has_its_own_direction(mixed, tmp_path, order):
    settings, data = PLAIN | {"score": order}, tmp_path / "data.csv"
    memo = reportgen.analyze(mixed, **settings, direction="Bureau=low")
    turned = reportgen.analyze(mixed.assign(bureau=-mixed.bureau), **settings)
    for name, model in memo.to_dict()["models"].items():
        assert model["metrics"] == turned.to_dict()["models"][name]["metrics"]
    assert (memo.policy.column, memo.policy.direction) == ("bureau", "low")
    assert memo.threshold == -turned.threshold
    assert "Low means positive" in memo.to_html()
    queue = reportgen.apply(memo, mixed)
    assert mixed.bureau[queue.flagged].tolist() == sorted(mixed.bureau[mixed.bureau <= memo.threshold])

    memo.save(tmp_path / "memo.json")
    mixed.to_csv(data, index=False)
    given = Settings.read({"data": data, "label": "fraud", "score": order, "direction": {"bureau": "low"}})
    (file := tmp_path / "report.toml").write_text(starter_file(given, tmp_path)[0])
    following = {"policy": tmp_path / "memo.json", "date": "day", "as_of": AS_OF}
    periods = reportgen.summary(file, **following).to_dict()["periods"]
    assert sum(each["flagged"] for each in periods) == len(queue)
    approval = reportgen.approval(file, **following)
    assert approval.to_dict()["metrics"]["auc"] == pytest.approx(memo.to_dict()["metrics"]["auc"])
    approval.save(tmp_path / "approval.json")
    assert reportgen.verify(tmp_path / "approval.json", data).ok


def test_an_approval_recorded_without_others_is_read_as_it_was_then(plain, tmp_path):
    """Release 0.1.0 left out any share of third labels, ignored 'id', and took any scores as they came."""
    third = np.arange(len(plain)) % 3 == 0
    table = plain.assign(fraud=plain.fraud.mask(third, 2), p=0.5 + plain.p / 2, claim=1)
    table.to_csv(data := tmp_path / "data.csv", index=False)
    settings = {"positive": 1, "negative": 0, "others": "exclude", "probability": True}
    result = reportgen.approval(data, label="fraud", score="p", threshold=0.7, **settings).to_dict()
    result["settings"] |= {"probability": None, "id": "claim"}
    del result["settings"]["others"], result["settings"]["predicted"]
    (tmp_path / "old.json").write_text(json.dumps(result))
    (difference,) = reportgen.verify(tmp_path / "old.json", data).differences
    assert difference.startswith("provenance.settings_sha256")
