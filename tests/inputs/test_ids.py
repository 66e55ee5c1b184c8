import numpy as np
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
