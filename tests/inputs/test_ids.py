import numpy as np
import pandas as pd
import pytest

ROWS = "id,label,score,region\n1,1,0.9,N\n2,0,0.2,N\n,0,0.3,S\n,0,0.3,S\n"


def test_a_copied_row_counts_once_and_blank_ids_are_not_compared(load):
    cases = load(ROWS + "2,0,0.20,N\n1.0,1,0.9, N\n", id="ID", segment="region")
    assert cases.scores["score"].tolist() == [0.9, 0.2, 0.3, 0.3]
    assert "Counted each 'id' once: 2 of the rows repeated an earlier one." in cases.origin.notes


def test_an_id_of_rows_that_differ_is_refused(refusal):
    for row, column in (("2,0,0.4,N", "score"), ("2,1,0.2,N", "label"), ("2,0,0.2,S", "region")):
        message = refusal(ROWS + row, id="id", segment="region")
        assert f"row 6 of scores.csv repeats that of row 3 of scores.csv, with another {column!r}" in message
        assert "set 'group' to 'id'" in message


def test_a_group_is_meant_to_repeat(load):
    assert len(load(ROWS + "2,0,0.4,N", id="id", group="id")) == 5


def test_an_id_must_be_a_column(refusal):
    assert "no column 'claim' for 'id'" in refusal(ROWS, id="claim")


@pytest.mark.parametrize("largest", [120, 10**6, 10**18, 2**63])
@pytest.mark.parametrize("least", [0, -5])
def test_groups_in_whole_numbers_get_the_codes_of_a_text_file(load, least, largest):
    random = np.random.default_rng(0)
    ids = np.append(
        random.integers(least, largest, 200) // 10 ** random.integers(3, size=200), [0, 7, 70, 7, least]
    )
    frame = {"label": np.arange(len(ids)) % 2, "score": random.random(len(ids)), "customer": ids}
    as_text = load(frame | {"customer": list(map(str, ids))}, group="customer")
    assert np.array_equal(load(frame, group="customer").group, as_text.group)


@pytest.mark.parametrize("kinds", [(int, int), (int, str), (str, str), (hex, hex)], ids=str)
@pytest.mark.parametrize("step", [1, 10**6, 3 * 10**15 + 1])
def test_a_join_pairs_the_rows_that_a_dictionary_would(load, tmp_path, kinds, step):
    random = np.random.default_rng(0)
    scored, labelled = (random.permutation(300)[:size] * step for size in (280, 290))
    outcome_of = {each: at % 2 for at, each in enumerate(labelled.tolist())}
    scores = {"id": list(map(kinds[0], scored.tolist())), "score": random.random(len(scored))}
    outcomes = {"id": list(map(kinds[1], outcome_of)), "label": list(outcome_of.values())}
    pd.DataFrame(outcomes).to_parquet(tmp_path / "outcomes.parquet")
    cases = load(scores, "partial", id="id", outcomes=tmp_path / "outcomes.parquet")
    assert cases.outcome.tolist() == [outcome_of.get(each, -1) for each in scored.tolist()]
