import pytest

from reportgen.errors import InputError
from reportgen.inputs.values.labels import OTHER, read_labels
from reportgen.settings import Settings


def outcomes(values, partial=False, **settings):
    reading = read_labels(dict.fromkeys(values, 3), Settings.read({"label": "y", **settings}), partial)
    return [reading.outcomes[value] for value in values]


@pytest.mark.parametrize("pair", ["1 0", "1.0 0.0", "1,0 0,0", "+1 -1", "TRUE false", "Yes NO", "1.00e+00 0"])
def test_standard_pairs_need_no_option(pair):
    assert outcomes([*pair.split(), "", "NA", "Pending"]) == [1, 0, -1, -1, -1]


@pytest.mark.parametrize(
    ("values", "settings", "expected"),
    [
        (["Fraud", "fraud", "ok"], {"positive": "FRAUD"}, [1, 1, 0]),
        (["bad", "good"], {"negative": "good"}, [1, 0]),
        (["1", "0"], {"positive": 0}, [0, 1]),
        (["true", "false"], {"positive": 1}, [1, 0]),
        (["1.0", "0.0", "0.5"], {"positive": 1, "negative": 0}, [1, 0, OTHER]),
        (["theft", "none"], {"positive": "theft", "negative": "none"}, [1, 0]),
        (["0"], {}, [0]),
        (["ok"], {"positive": "fraud", "partial": True}, [0]),
        (["fraud", "pending"], {"positive": "fraud", "partial": True}, [1, -1]),
    ],
)
def test_readings(values, settings, expected):
    assert outcomes(values, **settings) == expected


@pytest.mark.parametrize(
    ("values", "settings", "cause"),
    [
        (["donated", "not donated"], {}, r"'donated' \(3\), 'not donated' \(3\).*'positive'"),
        (["1", "2"], {}, "'positive'"),
        (["-1", "0", "1"], {}, "needs two values"),
        (["fraud", "ok", "open"], {"positive": "fraud"}, r"'open' \(3\).*both 'positive' and 'negative'"),
        (["fraud", "ok", "Fraud."], {"positive": "fraud", "others": "negative"}, "'Fraud.' would count as"),
        (["fraud", "ok"], {"positive": "frad"}, "Did you mean 'fraud'"),
        (["fraud", "ok"], {"positive": "frad", "negative": "ok", "partial": True}, "Did you mean 'fraud'"),
        (["fraud", "unknown"], {"positive": "fraud"}, "'unknown' as an unknown outcome"),
        (["1", "0"], {"positive": 1, "negative": "yes"}, "both"),
    ],
)
def test_refusals(values, settings, cause):
    with pytest.raises(InputError, match=cause):
        outcomes(values, **settings)


@pytest.mark.parametrize("negative", [None, "ok"])
def test_one_label_against_the_rest(negative):
    values = ["fraud", "ok", "outage", "pending"]
    assert outcomes(values, positive="fraud", negative=negative, others="negative") == [1, 0, 0, -1]
    assert outcomes(values[1:], True, positive="fraud", negative=negative, others="negative") == [0, 0, -1]


@pytest.mark.parametrize("mode", ["required", "partial"])
def test_leaving_out_over_five_percent_needs_others(load, refusal, mode):
    def table(third):
        return {"y": ["a", "b", "c"], "score": [0.2, 0.1, 0.3], "n": [50, 45, third]}

    settings = {"label": "y", "positive": "a", "negative": "b", "count": "n", "mode": mode}
    assert len(load(table(5), **settings).labelled()) == 2
    message = refusal(table(6), allow_missing=True, **settings)
    assert message.index("--others negative") < message.index("exclude")
    assert len(load(table(6), others="exclude", **settings).labelled()) == 2
    assert load(table(6), others="negative", **settings).outcome.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("settings", "lacking"),
    [({"others": "negative"}, "positive"), ({"others": "exclude", "positive": 1}, "negative")],
)
def test_others_needs_the_labels_beside_it(settings, lacking):
    with pytest.raises(InputError, match=f"needs '{lacking}'"):
        Settings.read(settings)
