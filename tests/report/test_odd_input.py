"""Odd text and odd scores, all the way to each file."""

import json
import re
from email import message_from_bytes, policy
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.render.charts.picture import chart_files
from tests.scenarios import simulate

CONTROLS = "\x01\x0b\x1b\x85\ufffe"
SETTINGS = {"label": "label", "payoff": "fp=-1,fn=-4", "date": "date"}


def dated(rows=600):
    days = pd.to_timedelta(np.arange(rows) % 70, "D")
    return simulate(rows, -1).assign(date=pd.Timestamp("2026-01-05") + days)


def documents(frame, threshold, **settings):
    settings |= SETTINGS
    yield reportgen.analyze(frame, **settings)
    yield reportgen.approval(frame, **settings)
    yield reportgen.summary(frame, **settings, current_threshold=threshold, as_of="2026-03-16")


def test_control_characters_reach_no_file():
    column = f"sco{CONTROLS}re"
    frame = dated().rename(columns={"score": column}).assign(region=lambda f: f.region + CONTROLS + "x")
    words = {"title": f"A{CONTROLS}B", "nouns": {"cases": f"or{CONTROLS}ders"}, "segment": "region"}
    for report in documents(frame, 0.3, score=column, **words):
        page = report.to_html()
        assert not set(CONTROLS) & set(page)
        drawings = re.findall("(?s)<svg.*?</svg>", page)
        files = chart_files(report.document, report.settings)
        for drawing in (*drawings, *(svg for name, svg in files.items() if name.endswith(".svg"))):
            assert ElementTree.fromstring(drawing).tag.endswith("svg")
        assert drawings and files
    mail = message_from_bytes(report.to_message().as_bytes(), policy=policy.strict)
    texts = [mail["Subject"], *(mail.get_body((kind,)).get_content() for kind in ("plain", "html"))]
    assert not set(CONTROLS) & set("".join(texts))


@pytest.mark.parametrize("scale", [1e-30, 1e-300, 1e30, 1e300])
def test_tiny_and_huge_scores_give_every_document(scale):
    frame = dated()
    usual = reportgen.analyze(frame, score="score", **SETTINGS).to_dict()["metrics"]["auc"]
    for report in documents(frame.assign(score=frame.score * scale), 0.3 * scale, score="score"):
        assert "<svg" in report.to_html()
        result = json.loads(report.to_json())
        assert result["kind"] == "summary" or result["metrics"]["auc"] == pytest.approx(usual)


def test_a_stand_in_for_infinity_is_refused_as_infinity_is():
    frame = dated()
    frame.loc[4, "score"] = np.nan_to_num(np.inf)
    with pytest.raises(reportgen.InputError, match="beyond 1e300"):
        reportgen.analyze(frame, score="score", **SETTINGS)
