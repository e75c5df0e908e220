"""Parquet, gzipped text, and the files of SPSS, Stata and SAS, as other libraries write them."""

import datetime
import gzip
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import bneditor
from bneditor.formats import storage
from bneditor.formats.cases import limits, parquet, statistics_files, writer

FRAME = pd.DataFrame(
    {
        "Id": pd.array([2**60 + 1, None, 3, 4], "Int64"),
        "Dose": np.array([0.1, 950, 1.125, np.nan], np.float32),
        "Pain": pd.Categorical(["bad", "ok", "awful", None], ["ok", "bad", "awful"], ordered=True),
        "Ill": [True, False, True, True],
        "Day": [datetime.date(2020, 1, day) for day in (1, 2, 3, 4)],
    },
    index=[7, 3, 9, 1],
)


@pytest.mark.parametrize("cells", [5, 1000])
def test_parquet_keeps_values_order_and_types(tmp_path, monkeypatch, cells):
    monkeypatch.setattr(parquet, "_CELLS_PER_BATCH", cells)
    monkeypatch.setattr(writer, "_CELLS_PER_PIECE", cells)
    FRAME.assign(Tags=[[1], [], [2], [3]]).to_parquet(tmp_path / "a.parquet")
    cases = bneditor.read_cases(tmp_path / "a.parquet")
    first = {"Id": str(2**60 + 1), "Dose": "0.1", "Pain": "bad", "Ill": "True", "Day": "2020-01-01"}
    assert cases.row(0) == first and "Tags" in cases.notices[0]
    prepared = bneditor.prepare_cases(cases, cut={"Dose": [0.1, 2]})
    assert prepared["Pain"].values == ("ok", "bad", "awful")
    assert prepared["Dose"].codes.tolist() == [1, 2, 1, -1]
    bneditor.write_cases(cases, tmp_path / "b.parquet")
    back = pd.read_parquet(tmp_path / "b.parquet", dtype_backend="numpy_nullable")
    for name in ("Id", "Ill", "Day"):
        assert back[name].dropna().tolist() == FRAME[name].dropna().tolist()
    assert bneditor.read_cases(tmp_path / "a.parquet", skip_rows=[2]).lines.tolist() == [1, 3, 4]


@pytest.mark.parametrize("ending", ["csv.gz", "TSV.GZ", "parquet"])
def test_scoring_reads_and_writes_them(tmp_path, ending):
    asia = bneditor.example("asia")
    cases = bneditor.sample(asia, 50, seed=1, missing=0.2)
    source, scored = tmp_path / f"in.{ending}", tmp_path / f"out.{ending}"
    bneditor.write_cases(cases, source)
    bneditor.predict_file(asia, source, scored, "lung")
    is_text = ending != "parquet"
    frame = pd.read_csv(scored, sep=None, engine="python") if is_text else pd.read_parquet(scored)
    expected = bneditor.predict(asia, cases, "lung").probabilities[:, 0]
    assert frame["P(lung=yes)"].tolist() == pytest.approx(expected)
    bneditor.write_cases(bneditor.complete_cases(asia, source), scored)
    assert len(bneditor.read_cases(scored)) == 50


def test_spss_labels_and_declared_gaps(tmp_path):
    frame = pd.DataFrame({"Mood": [3.0, 1, 9, 2] * 5, "Age": [*range(20, 38), 97.0, 999]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels={"Mood": {1: "sad", 3: "glad", 9: "refused"}, "Age": {97: "97+"}},
        missing_ranges={"Mood": [9], "Age": [{"lo": 900, "hi": 999}]},
    )
    cases = bneditor.read_cases(tmp_path / "a.sav")
    assert cases.to_dict()["Mood"][:4] == ["glad", "sad", None, "2"]
    assert cases.to_dict()["Age"][-2:] == ["97", None] and "“97+”" in cases.notices[0]
    assert bneditor.prepare_cases(cases)["Mood"].values == ("sad", "2", "glad")


def test_stata_as_pandas_writes_it(tmp_path):
    FRAME[["Dose", "Pain"]].to_stata(tmp_path / "a.dta", write_index=False)
    cases = bneditor.read_cases(tmp_path / "a.dta")
    assert cases.to_dict()["Dose"] == ["0.1", "950", "1.125", None]
    assert bneditor.prepare_cases(cases)["Pain"].values == ("ok", "bad", "awful")


def test_without_pyreadstat_the_remedy_is_named(tmp_path, monkeypatch):
    pyreadstat.write_xport(pd.DataFrame({"A": [1.5, None]}), tmp_path / "a.xpt")
    assert bneditor.read_cases(tmp_path / "a.xpt").row(0) == {"A": "1.5"}
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(bneditor.FileError, match=r"SAS files .* pip install"):
        bneditor.read_cases(tmp_path / "a.xpt")


@pytest.mark.parametrize("ending", ["parquet", "csv.gz", "dta"])
def test_large_and_damaged_files_are_refused(tmp_path, monkeypatch, ending):
    path, frame = tmp_path / f"a.{ending}", pd.DataFrame({"A": [1] * 50_000})
    {"parquet": frame.to_parquet, "dta": frame.to_stata}.get(
        ending, lambda path: path.write_bytes(gzip.compress(b"A\n" + b"1\n" * 50_000))
    )(path)
    with monkeypatch.context() as small:
        small.setattr(storage, "GZIP_ALLOWANCE", 1000)
        small.setattr(limits, "MAX_CELLS", 1000)
        small.setattr(statistics_files, "MAX_SHEET_CELLS", 1000)
        with pytest.raises(bneditor.Error, match=r"unpacks to more|cells"):
            bneditor.read_cases(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(bneditor.FileError, match=r"damaged|sound"):
        bneditor.read_cases(path)
