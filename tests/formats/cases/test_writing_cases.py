import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bneditor

TEXTS = st.text("ab ,;|\t\n\"'=+-@1.é\\", min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(max_examples=100)
@given(
    st.integers(1, 3).flatmap(lambda n: st.lists(st.tuples(*[TEXTS] * n), min_size=1, max_size=6)),
    st.sampled_from(["csv", "tsv"]),
)
def test_any_texts_read_back_the_same(tmp_path_factory, rows, ending):
    columns = {f"Name {at}": list(cells) for at, cells in enumerate(zip(*rows, strict=True))}
    path = tmp_path_factory.getbasetemp() / f"written.{ending}"
    bneditor.write_cases(bneditor.read_cases(columns), path)
    assert bneditor.read_cases(path).to_dict() == columns


def test_no_cell_is_a_formula(tmp_path):
    columns = {"=Sum": ["=1+1", "-5", "+ve", "@home", "'=x"], "B": list("vwxyz")}
    bneditor.write_cases(bneditor.read_cases(columns), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=Sum", "'=1+1", "-5", "'+ve", "'@home", "''=x"]
    assert bneditor.read_cases(tmp_path / "out.csv").to_dict() == columns


def test_counts_and_blank_cases_survive(tmp_path):
    cases = bneditor.prepare_cases({"A": ["x", None, "y"], "n": [2, 1, 0.5]}, counts="n")
    bneditor.write_cases(cases, tmp_path / "out.csv")
    again = bneditor.prepare_cases(tmp_path / "out.csv")
    assert (again.to_dict(), again.counts.tolist()) == ({"A": ["x", None, "y"]}, [2, 1, 0.5])


def test_other_endings_are_refused(tmp_path):
    with pytest.raises(bneditor.FileError, match=r"\.csv or \.tsv"):
        bneditor.write_cases(bneditor.read_cases({"A": ["x"]}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())
