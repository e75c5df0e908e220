"""The overview of the columns, and the filter of the rows."""

import json

import numpy as np
import pandas as pd
import pytest

import bneditor
from bneditor.cli import main

TABLE = {
    "Age (y)": ["17", "18", "40", None, "99", "65"],
    "Sex": ["M", "female", "Male", "F", "male", "?"],
    "CRP": ["<3", "5", "12", ">100", "3", "NA"],
    "Seen": ["2020-01-05", "2021-06-30 14:00", "2021-07-01", None, "2019-12-31", "2022-02-02"],
}


@pytest.mark.parametrize(
    ("where", "lines"),
    [
        ("[Age (y)] >= 18", [2, 3, 6]),
        ('not [age (Y)] >= 18 or [Age (y)] = ""', [1, 4, 5]),
        ('sex = "MALE"', [1, 3, 5]),
        ('"male" != Sex', [2, 4]),
        ("CRP < 3", [1]),
        ("CRP >= 3", [2, 3, 4, 5]),
        ("CRP > 2 and CRP < 50", [2, 3, 5]),
        ('Seen <= "2021-06-30" and "2020-01-01" < Seen', [1, 2]),
        ('Seen != "" and Mod([Age (y)], 2) = 0', [2, 3]),
    ],
)
def test_a_filter_picks_rows(where, lines):
    cases = bneditor.prepare_cases(TABLE, where=where, missing={"Age (y)": [99]}, only=["Sex"])
    assert cases.lines.tolist() == lines and cases.names == ("Sex",)
    assert f"keeps {len(lines)} of 6 rows" in cases.notices[0]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("Sx = 1", "Did you mean Sex"),
        ("Sex = male", "in quotes"),
        ("Sex > 1", "line 1, column 2: “M” in the column “Sex” is not a number"),
        ('Sex > "F"', "Only numbers and dates"),
        ('Sex = "other"', "No row of “Sex” is “other”"),
        ('"a" = "a"', "with a column"),
        ("CRP", "is a comparison"),
        ("Normal(0, 1) > CRP", "without chance"),
        ("print(1) > 0", "no function"),
    ],
)
def test_a_bad_filter_names_its_fault(where, cause):
    with pytest.raises(bneditor.Error, match=cause):
        bneditor.prepare_cases(TABLE, where=where)


def test_a_remembered_filter_holds_for_learning_but_every_case_is_scored(tmp_path):
    frame = pd.DataFrame(bneditor.sample(bneditor.example("asia"), 200, seed=1).to_dict())
    frame = frame[["smoke", "bronc"]].assign(Site=["a", "b"] * 100)
    learned = bneditor.learn_structure(frame, where='Site = "a"', leave_out="Site", prior=1)
    bneditor.save(learned, tmp_path / "a.bif")
    network = bneditor.load(tmp_path / "a.bif")
    plain = bneditor.fit(network, frame[frame.Site == "a"], where="").network
    for each in (learned, bneditor.fit(network, frame).network):
        assert each["smoke"].table == pytest.approx(plain["smoke"].table)
    scores = bneditor.predict(network, frame, "smoke")
    assert len(scores.probabilities) == 200 and "fail the filter" in scores.notices[0]
    judged = bneditor.validate(network, frame, "smoke", where='Site = "b"').model.log_score
    assert judged == pytest.approx(bneditor.validate(network, frame[1::2], "smoke").model.log_score)
    assert len(bneditor.complete_cases(network, frame, where='Site = "b"')) == 100
    assert "isn't applied" in " ".join(bneditor.fit(network, frame[["smoke", "bronc"]]).notices)


def test_spikes_and_dates_are_pointed_out_and_ordinary_columns_are_not():
    random = np.random.default_rng(0)

    def with_codes(numbers, *codes):
        return np.concatenate([np.repeat(codes, 15), numbers[15 * len(codes) :]])

    pressure = random.normal(75, 12, 600).round()
    table = {
        "Pressure": with_codes(pressure, 0),
        "Weight": with_codes(pressure, 998, 999),
        "Mood": with_codes(random.integers(1, 6, 600), 9),
        "Income": with_codes(random.lognormal(10, 1, 600).round(), -1),
        "Children": random.poisson(1.5, 600),
        "Digit": random.integers(0, 10, 600),
        "Rain": np.maximum(random.normal(0, 5, 600), 0).round(1),
        "Frost": random.normal(0, 3, 600).round(),
        "Day": [f"{day % 28 + 1}/3/{1900 + day // 28}" for day in range(600)],
    }
    columns = bneditor.describe_columns(table).columns
    spikes = {name: each.spikes for name, each in columns.items() if each.spikes}
    assert spikes == {"Pressure": (0,), "Weight": (998, 999), "Mood": (9,), "Income": (-1,)}
    assert (columns["Day"].kind, columns["Day"].taken_as) == ("dates", "left out")
    assert columns["Digit"].histogram == tuple(np.bincount(table["Digit"]))
    settled = bneditor.describe_columns(table, missing={"Pressure": [0]}).columns
    assert settled["Pressure"].missing == pytest.approx(15 / 600) and not settled["Pressure"].spikes
    assert settled["Children"].missing == 0


def test_the_command_lists_the_columns(tmp_path, capsys):
    bneditor.write_cases(bneditor.read_cases(TABLE), tmp_path / "a.csv")
    assert main(["columns", str(tmp_path / "a.csv"), "--where", "CRP >= 3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sentence"] == "4 rows and 4 columns."
