"""Packed files, and what numpy, Spark and the statistics packages write."""

import bz2
import io
import json
import lzma
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

import reportgen
from reportgen.inputs import limits

FRAME = pd.DataFrame({"label": [0, 1, 1, 0], "score": [0.0, 0.75, 0.5, 0.125]})
TABLE = pa.Table.from_pandas(FRAME)
CSV = FRAME.to_csv(index=False).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


PACK = {
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: zipped({"run/": "", "run/a.csv": content, "__MACOSX/run/._a.csv": "x"}),
}


def arrow_stream(path):
    with pa.ipc.new_stream(str(path), TABLE.schema) as writer:
        writer.write_table(TABLE)


def rows(separator):
    return FRAME.to_csv(index=False, header=False, sep=separator)


BINARY = {
    "feather": FRAME.to_feather,
    "arrow stream": arrow_stream,
    "stata 114": FRAME.to_stata,
    "stata 118": lambda path: FRAME.to_stata(path, version=118),
    "spss": lambda path: pyreadstat.write_sav(FRAME, path),
    "packed spss": lambda path: pyreadstat.write_sav(FRAME, path, compress=True),
    "sas transport": lambda path: pyreadstat.write_xport(FRAME, path),
}
TEXT = {
    "savetxt": lambda path: np.savetxt(path, FRAME, header="label score"),
    "savetxt with commas": lambda path: np.savetxt(path, FRAME, header="label,score", delimiter=","),
    "arff": lambda path: path.write_text(
        f"% run 1\n@RELATION r\n@ATTRIBUTE label {{0, 1}}\n@ATTRIBUTE score NUMERIC\n@DATA\n{rows(',')}"
    ),
    "orange": lambda path: path.write_text("label\tscore\n0 1\tcontinuous\nclass\tmeta\n" + rows("\t")),
}


def is_the_frame(cases):
    return [cases.outcome.tolist(), cases.scores["score"].tolist()] == FRAME.to_numpy().T.tolist()


@pytest.mark.parametrize("form", [*BINARY, *TEXT])
def test_each_tool_s_file_gives_the_same_cases(load, tmp_path, form):
    (BINARY | TEXT)[form](tmp_path / "scores")
    assert is_the_frame(load(tmp_path / "scores"))


@pytest.mark.parametrize("form", BINARY)
def test_a_file_cut_short_is_refused(refusal, tmp_path, form):
    BINARY[form](path := tmp_path / "scores")
    assert "Export it" in refusal(path.read_bytes()[: path.stat().st_size // 3])


def test_coded_values_are_read_by_their_labels(load, tmp_path):
    labels = {"label": {0: "stay", 1: "leave"}}
    FRAME.to_stata(tmp_path / "scores.dta", value_labels=labels, write_index=False)
    assert is_the_frame(load(tmp_path / "scores.dta", positive="leave"))


def test_an_arff_file_with_free_text_says_how_to_go_on(refusal):
    assert "Save it as CSV" in refusal("@relation r\n@attribute note string\n@data\n'a b'\n")


@pytest.mark.parametrize("packing", PACK)
def test_packed_files_are_read_within_the_limits(load, refusal, monkeypatch, packing):
    assert is_the_frame(load(PACK[packing](CSV)))
    if packing != "zip":
        assert f"incomplete {packing} file" in refusal(PACK[packing](CSV)[:-9])
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 2**20)
    assert "for each packed" in refusal(PACK[packing](b"0" * 2**24))


def test_a_zip_of_several_files_names_them(refusal):
    assert "'test.csv', 'train.csv'" in refusal(zipped({"test.csv": CSV, "train.csv": CSV}))


@pytest.fixture
def folder(tmp_path):
    """Both regions hold the same bytes."""
    for region in ("North", "South%2FEast", "__HIVE_DEFAULT_PARTITION__"):
        (inside := tmp_path / "scores.parquet" / f"region={region}").mkdir(parents=True)
        pyarrow.parquet.write_table(TABLE, inside / "part-0-tid-7-a.snappy.parquet")
        (inside / ".part-0-tid-7-a.snappy.parquet.crc").write_bytes(b"crc")
    (inside.parent / "_SUCCESS").touch()
    return inside.parent


@pytest.mark.parametrize("engine", ["memory", "duckdb"])
def test_a_parquet_folder_is_read_with_its_partition_columns(folder, engine):
    settings = {"label": "label", "score": "score", "segment": "region"}
    found = reportgen.analyze(folder, engine=engine, **settings).to_dict()
    frame = pd.concat(FRAME.assign(region=region) for region in ("North", "South/East", ""))
    assert found["segments"] == reportgen.analyze(frame, **settings).to_dict()["segments"]
    assert "South/East" in json.dumps(found["segments"])


def test_files_that_databricks_replaced_or_never_committed_are_left_out(load, folder):
    north = folder / "region=North"
    for job in (5, 8):
        pyarrow.parquet.write_table(TABLE, north / f"part-0-tid-{job}-a.snappy.parquet")
    commit = {"added": ["part-0-tid-7-a.snappy.parquet"], "removed": ["part-0-tid-5-a.snappy.parquet"]}
    (north / "_committed_7").write_text(json.dumps(commit))
    for job in (7, 8):
        (north / f"_started_{job}").touch()
    cases = load(folder, label="label")
    assert len(cases) == 3 * len(FRAME)
    assert cases.origin.notes[0].startswith("Left out 2 of 5 files")


def test_a_folder_that_also_holds_other_files_is_refused(refusal, folder):
    (folder / "outcomes.csv").write_bytes(CSV)
    assert "not one of Parquet files alone" in refusal(folder)
