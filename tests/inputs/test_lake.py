"""Tables that keep superseded files. The Delta tables are written by delta-rs."""

import json

import pyarrow as pa
import pyarrow.parquet
import pytest
from deltalake import DeltaTable, write_deltalake

import reportgen


def rows(count, region="north"):
    scores = [at / count for at in range(count)]
    return pa.table({"label": [at % 2 for at in range(count)], "score": scores, "region": [region] * count})


@pytest.fixture
def table(tmp_path):
    write_deltalake(tmp_path / "claims", rows(100))
    write_deltalake(tmp_path / "claims", rows(60), mode="overwrite")
    return tmp_path / "claims"


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_an_overwritten_table_has_its_current_rows(table, engine):
    report = reportgen.analyze(table / "*.parquet", engine=engine)
    assert report.results.data.rows == 60
    assert any("Left out 1 of 2 files" in note for note in report.results.data.origin.notes)


def test_partitions_deletes_and_a_checkpoint_without_earlier_commits(load, tmp_path):
    for region in ("north", "São Paulo 5%"):
        write_deltalake(tmp_path, rows(40, region), mode="append", partition_by="region")
    DeltaTable(tmp_path).delete("score < 0.25")
    DeltaTable(tmp_path).create_checkpoint()
    for commit in sorted(tmp_path.glob("_delta_log/*.json"))[:2]:
        commit.unlink()
    write_deltalake(tmp_path, rows(8), mode="append")
    DeltaTable(tmp_path).optimize.compact()
    assert len(load(tmp_path / "**" / "*.parquet")) == 68


def test_a_file_that_is_named_is_read_as_it_is(load, table):
    assert sorted(len(load(path)) for path in table.glob("*.parquet")) == [60, 100]


def test_deletion_vectors_and_a_gap_in_the_log_are_refused(refusal, table):
    first, second = sorted(table.glob("_delta_log/*.json"))
    (added,) = [each for each in map(json.loads, second.read_text().splitlines()) if "add" in each]
    added["add"]["deletionVector"] = {"storageType": "i", "cardinality": 3}
    second.with_stem(f"{2:020}").write_text(json.dumps(added))
    assert "claims is a Delta table with deletion vectors" in refusal(table / "*.parquet")
    first.unlink()
    assert "log is incomplete" in refusal(table / "*.parquet")


@pytest.mark.parametrize(
    ("marker", "name"), [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")]
)
def test_other_table_formats_are_refused_by_name(refusal, write, marker, name):
    pyarrow.parquet.write_table(rows(10), path := write("", "data/1.parquet"))
    write("{}", marker)
    assert f"{name} table" in refusal(path.with_name("*.parquet"))
