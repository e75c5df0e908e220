"""Tables as people save them give the same cases as a clean file."""

import pickle
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import bneditor
from bneditor.formats.cases import delimited, limits
from bneditor.formats.cases.reader import stream_cases

ROWS = [
    ["Town", "Damage", "Floors"],
    ["Zürich", "None", "1"],
    ["São Paulo", "NA", "02"],
    ["Zürich", "", "1.0"],
    ["São Paulo", "None", "1"],
]
CLEAN = {name: [cell or None for cell in cells] for name, *cells in zip(*ROWS, strict=True)}


def joined(rows=ROWS, separator=",", end="\n", cell="{}"):
    return "".join(separator.join(map(cell.format, row)) + end for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(text, written_in="utf-8", **options):
        (tmp_path / "cases.csv").write_bytes(text.encode(written_in))
        return bneditor.read_cases(tmp_path / "cases.csv", **options)

    return read


SAVED = {
    "semicolons": joined(separator=";"),
    "tabs": joined(separator="\t"),
    "bars": joined(separator="|"),
    "windows": joined(end="\r\n"),
    "old mac": joined(end="\r"),
    "no last newline": joined().rstrip(),
    "quoted": joined(cell='"{}"'),
    "padded": joined(cell="  {}\u00a0"),
    "padded quotes": joined(separator=", ", cell='"{}"'),
    "empty rows": "\n" + joined(end="\n\n") + ",,\n",
    "trailing separators": joined(end=",\n"),
    "empty first column": joined([["", *row] for row in ROWS]),
    "title": "Storm damage\n\n" + joined(),
    "title with a comma": "Storm damage, 2024\n\n" + joined(),
    "padded title": "Storm damage;;\nExported;today;\n;;\n" + joined(separator=";"),
    "excel's hint": "sep=;\n" + joined(separator=";"),
    "note at the foot": joined() + "\nSource: the insurers\n",
    "header twice": joined([*ROWS[:3], ROWS[0], *ROWS[3:]]),
}


@pytest.mark.parametrize("form", SAVED)
def test_forms_of_a_file(read, form):
    assert read(SAVED[form]).to_dict() == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(read, encoding):
    assert read(joined(), encoding).to_dict() == CLEAN


def test_other_scripts(read):
    russian = "Пол;Возраст\nмужской;старый\nженский;молодой\n"
    assert read(russian, "cp1251").names == ("Пол", "Возраст")
    assert read(russian, "koi8-r", encoding="koi8-r").row(1)["Пол"] == "женский"


def test_an_accent_far_down_decides_the_encoding(read):
    assert read("A,B\n" + "x,y\n" * 40_000 + "café,y\n", "cp1252")["A"].values == ("x", "café")


def test_rows_keep_their_numbers(read):
    cases = read("Title\n\n" + joined(ROWS[:3]) + "\n" + joined(ROWS[3:]))
    assert [cases.line(row) for row in range(4)] == [4, 5, 7, 8]
    assert cases.notices == ("The table starts in row 3, below a title.",)


def test_a_table_without_headings(read):
    assert read(joined(ROWS[1:])).row(0) == dict(
        zip(["Column 1", "Column 2", "Column 3"], ROWS[1], strict=True)
    )
    assert read(joined(ROWS[1:]), header=True).names == tuple(ROWS[1])
    assert read("0,1,2\n0,1,1\n1,1,0\n").names == ("0", "1", "2")


def test_row_names_of_r_and_pandas(read):
    expected = {"A": ["x", "y", "x"], "B": ["u", "u", "v"]}
    assert read('"A" "B"\n"1" "x" "u"\n"2" "y" "u"\n"3" "x" "v"\n').to_dict() == expected
    assert read(",A,B\n1,x,u\n2,y,u\n3,x,v\n").to_dict() == expected
    assert read(",A,B\n0,x,u\n1,y,u\n2,x,v\n").to_dict() == expected
    assert read(",A,B\n4,x,u\n9,y,u\n2,x,v\n").to_dict()["Row name"] == ["4", "9", "2"]


def test_a_single_column_keeps_its_spaces(read):
    assert read("Size\nvery low\nvery high\nlow\n").to_dict() == {
        "Size": ["very low", "very high", "low"]
    }


def test_short_rows_and_twin_headings_are_mentioned(read):
    cases = read("A,B,A\nx,y,z\nx,w\nx,y,z\n")
    assert cases.to_dict()["A 2"] == ["z", None, "z"]
    assert "headed “A”" in cases.notices[0] and "row 3" in cases.notices[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("\n\n", "no table"),
        ("A,B\nx,y\nx,Bath, UK\nx,y\n", "line 3, column 3: “UK” lies outside"),
        ('A,B\nx,y\nx,"open\nx,y\nx,y\n', "“open” is never closed"),
        ("A,B\nx,y\n" * 50 + "x,\0\n", "NUL"),
    ],
)
def test_bad_files(read, text, cause):
    with pytest.raises(bneditor.FileError, match=cause):
        read(text)


def test_absent_and_damaged_files(tmp_path):
    with pytest.raises(bneditor.FileError, match="can't be read"):
        bneditor.read_cases(tmp_path / "absent.csv")
    (tmp_path / "cut.xlsx").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(bneditor.FileError, match="damaged"):
        bneditor.read_cases(tmp_path / "cut.xlsx")


def test_limits(read, monkeypatch):
    with pytest.raises(bneditor.TooLarge, match="20,000 columns"):
        read("a," * 20_001 + "\n", separator=",")
    with pytest.raises(bneditor.TooLarge, match="uneven"):
        read("a," * 10_000 + "\n" * 10_000, separator=",")
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(bneditor.TooLarge, match="10 cells"):
        read(joined())


def test_blocks_join_up_across_cells_of_several_lines(read, tmp_path, monkeypatch):
    text = "Id,Note\n" + "".join(f'{n},"one\ntwo ""{n % 7}"""\n' for n in range(300))
    whole = read(text)
    monkeypatch.setattr(delimited, "BLOCK_LENGTH", 203)
    assert len(list(stream_cases(tmp_path / "cases.csv"))) > 10
    assert read(text).to_dict() == whole.to_dict()
    assert (whole.row(299)["Note"], whole.line(299)) == ('one\ntwo "5"', 301)


def test_reading_reports_progress_and_can_be_cancelled(read):
    job = bneditor.Job()
    read(joined(), job=job)
    assert job.stage
    job.cancel()
    with pytest.raises(bneditor.Cancelled):
        read(joined(), job=job)


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    sheet["B2"] = "A title"
    for at, cells in enumerate([["Ill", "Dose"], [True, 1], [False, 0.1 + 0.2], [True, None]], 4):
        sheet.cell(at, 2, cells[0]), sheet.cell(at, 3, cells[1])
    book.save(path := tmp_path / "cases.xlsx")
    cases = bneditor.read_cases(path)
    assert cases.to_dict() == {"Ill": ["True", "False", "True"], "Dose": ["1", "0.3", None]}
    assert cases.line(0) == 5
    assert bneditor.read_cases(path, sheet="Sheet").names == ("Read me",)
    with pytest.raises(bneditor.FileError, match="It has Sheet, Data"):
        bneditor.read_cases(path, sheet="Other")


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_frames(frame):
    given = {"A": [1.0, None, 2.5], "B": [True, False, None], "C": ["NA", None, " x"]}
    assert bneditor.read_cases(frame(given)).to_dict() == {
        "A": ["1", None, "2.5"],
        "B": ["True", "False", None],
        "C": ["NA", None, "x"],
    }


def test_categories_mixed_cells_and_nan():
    frame = pd.DataFrame({0: pd.Categorical(["b", None], ["a", "b"]), "M": [1, "two"], "E": None})
    assert bneditor.read_cases(frame).to_dict() == {
        "0": ["b", None],
        "M": ["1", "two"],
        "E": [None, None],
    }
    frame = pl.DataFrame(
        {"C": pl.Series(["b", None], dtype=pl.Categorical), "F": [float("nan"), 1]}
    )
    assert bneditor.read_cases(frame).to_dict() == {"C": ["b", None], "F": [None, "1"]}


@pytest.mark.parametrize(
    ("series", "texts"),
    [
        (pd.Series([np.int64(1), "a", np.float64(2.5), pd.NA]), ["1", "a", "2.5", None]),
        (pd.Series([0, 1], dtype="Sparse[int]"), ["0", "1"]),
        (pd.cut(pd.Series([9, 1, 99]), [0, 2, 10]), ["(2, 10]", "(0, 2]", None]),
        (pd.Series([pd.Period("2020-01"), None]), ["2020-01", None]),
        (pd.Series([90, None], dtype="timedelta64[s]"), ["90", None]),
        (pd.Series([1_500_000_000], dtype="timedelta64[ns]"), ["1.5"]),
        (pd.Series([pd.Timestamp("2020-01-02 03:04", tz="UTC")]), ["2020-01-02 03:04:00Z"]),
        (pd.Series([pd.Timestamp("2020-01-02")]), ["2020-01-02"]),
    ],
)
def test_every_type_of_series_keeps_its_values(series, texts):
    cases = bneditor.read_cases({"A": series})
    assert cases.to_dict() == {"A": texts}
    assert cases.columns[0].order == ("(0, 2]", "(2, 10]") * hasattr(series, "cat")


def test_cases_pickle(read):
    assert pickle.loads(pickle.dumps(read(joined()))).to_dict() == CLEAN


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [("titanic_train", 891, 12), ("spect", 267, 23), ("car_evaluation", 1728, 7), ("iris", 150, 6)],
)
def test_real_tables(shared, name, rows, columns):
    cases = bneditor.read_cases(shared / "files" / "data" / f"{name}.csv")
    assert (len(cases), len(cases.columns)) == (rows, columns)


def test_the_window_starts_without_arrow():
    code = "import sys, bneditor.ui.window.editor; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
