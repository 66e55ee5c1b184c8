"""Against real Spark in local mode, bound to loopback."""

import sys

import pyarrow.parquet
import pytest

import reportgen
from reportgen import InputError
from tests.inputs.engines.checks import BASE, PAYOFF, SCENARIOS, assert_as_in_memory

pytestmark = pytest.mark.external


@pytest.fixture(scope="module")
def frame(program, table, tmp_path_factory):
    from pyspark.sql import SparkSession

    program("java")
    folder = tmp_path_factory.mktemp("spark")
    pyarrow.parquet.write_table(table, folder / "cases.parquet")
    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Europe/Paris",
        "spark.sql.warehouse.dir": str(folder),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master("local[2]").config(map=options).getOrCreate() as session:
            yield session.read.parquet(str(folder / "cases.parquet"))


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_frame_gives_the_counts_of_the_rows(name, frame, table):
    settings = BASE | SCENARIOS[name]
    report = reportgen.analyze(frame, **settings)
    assert "counted in Spark, in" in report.notices[0]
    assert_as_in_memory(report, table, **settings)
    assert not frame.sparkSession.catalog.listTables()


def test_names_are_not_sql_and_the_label_is_found(frame, table):
    odd = "a.b `c` {d}"
    report = reportgen.analyze(frame.select("label", frame.score.alias(odd)), score=odd, payoff=PAYOFF)
    assert report.threshold == reportgen.analyze(table, **BASE, payoff=PAYOFF).threshold


def test_an_older_spark_is_refused_by_name(frame, monkeypatch):
    monkeypatch.setattr("pyspark.__version__", "3.5.6")
    with pytest.raises(InputError, match=r"needs Spark 4, and this is Spark 3\.5\.6"):
        reportgen.analyze(frame, **BASE)


def test_several_models_need_the_rows(frame, table):
    settings = {"label": "label", "score": ["score", "amount"]}
    with pytest.raises(InputError, match="several 'score' columns"):
        reportgen.analyze(frame, **settings)
    report = reportgen.analyze(frame, engine="memory", **settings)
    assert report.to_dict()["models"] == reportgen.analyze(table, **settings).to_dict()["models"]
