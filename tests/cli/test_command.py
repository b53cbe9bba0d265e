"""The command, from its arguments to what it prints and writes."""

import csv
import datetime
import io
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

import symlib
from symlib.cli import main
from symlib.report import yardsticks
from symlib.report.sentences import trait

ROOT = Path(__file__).parents[2]
TRUTH = np.arange(90) % 3
POINTS = np.array([[0, 0], [30, 0], [0, 30]])[TRUTH] + np.random.default_rng(0).normal(size=(90, 2))
FRAME = pd.DataFrame(
    {
        "code": [f"{i:03}" for i in range(90)],
        "kind": np.array(["oak", "birch", "pine"])[TRUTH],
        "x": POINTS[:, 0].round(3),
        "y": POINTS[:, 1].round(3),
    }
)
X = FRAME[["x", "y"]].to_numpy()
AWKWARD = ["=1+1", "@SUM(A1)", "-2+3", "<r><t>x</t></r>", 'a "b", c;\nd', "http://a.b", " é "]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("data.csv", index=False)
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        try:
            returned = main(line.split())
        except SystemExit as stop:
            returned = stop.code
        printed = capsys.readouterr()
        assert returned == status, printed.err
        if status:
            assert printed.out == ""
            assert printed.err.startswith("symlib: error: ") and printed.err.count("\n") == 1
            return printed.err
        return json.loads(printed.out) if "--json" in line else " ".join(printed.out.split())

    return run


def cells(path, encoding="utf-8", **dialect):
    with open(path, newline="", encoding=encoding) as file:
        return list(csv.reader(file, **dialect))


def messy():
    frame = FRAME.astype(str)
    frame.loc[4, "x"], frame.loc[9, "y"], frame.loc[11, "x"] = "NA", "", " 1.50 "
    frame.loc[: len(AWKWARD) - 1, "kind"] = AWKWARD
    return frame.rename(columns={"kind": "=kind"})


def test_choose_prints_the_answer_and_the_account(run):
    text = run("choose data.csv")
    for part in ("k = 3", "Confidence", "Runners-up:", "Rows: 90 used", "Columns: x, y"):
        assert part in text
    assert "Left out: code (IDs or codes), kind (text)" in text


def test_json_agrees_with_the_library(run):
    facts, choice = run("choose data.csv --json --seed 5"), symlib.choose_k(X, random_state=5)
    assert (facts["k"], facts["n_samples"], facts["columns"]) == (3, 90, ["x", "y"])
    assert facts["confidence"] == pytest.approx(choice.confidence, abs=1e-4)
    assert [cluster["size"] for cluster in facts["clusters"]] == [30, 30, 30]


def test_options_reach_the_library(run):
    assert run("choose data.csv --json --k-max 2")["k"] <= 2
    assert run("choose data.csv --json --k-min 4")["k"] >= 4
    assert run("choose data.csv --json --exclude y")["k"] == 2


def test_csv_output_keeps_every_cell(run):
    messy().to_csv("in.csv", index=False)
    facts = run("choose in.csv --json --output out.csv")
    assert (facts["n_samples"], facts["rows_with_gaps"]) == (90, [6, 11])
    written = cells("out.csv")
    assert [row[:-1] for row in written] == cells("in.csv")
    header, *labels = [row[-1] for row in written]
    assert header == "cluster"
    assert all(labels)
    rows = np.delete(np.arange(90), [4, 9, 11])
    assert adjusted_rand_score(TRUTH[rows], np.array(labels)[rows]) == 1


def test_output_keeps_the_dialect_and_the_totals_and_can_be_read_again(run, folder):
    table = FRAME.rename(columns={"kind": "Cluster"}).to_csv(sep=";", decimal=",", index=False)
    (folder / "in.csv").write_text(f"Bäume\n\n{table}Summe;;1,5;2,5\n", "utf-8-sig")
    run("choose in.csv --output out.csv --details")
    assert (folder / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfcode;")
    written = cells("out.csv", "utf-8-sig", delimiter=";")
    assert written[0][4:] == ["cluster_2", "firmness", "outlier"]
    assert written[-1] == ["Summe", "", "1,5", "2,5", "", "", ""]
    again = run("score out.csv --labels cluster_2 --json")
    assert again["columns"] == ["x", "y"]
    assert again["scores"]["silhouette"] == pytest.approx(silhouette_score(X, TRUTH))


def test_a_written_workbook_has_text_as_text_and_numbers_as_numbers(run):
    messy().to_csv("in.csv", index=False)
    run("choose in.csv --output out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert {cell.data_type for cell in [*sheet["A"], *sheet["B"]]} == {"s"}
    assert [cell.value for cell in sheet["B"][: len(AWKWARD) + 1]] == ["=kind", *AWKWARD]
    assert [cell.value for cell in sheet[9]][:4] == ["007", "birch", *X[7]]
    assert sheet["C6"].value == "NA" and sheet["E6"].value is not None


def test_a_workbook_keeps_its_types_and_its_text_cannot_become_a_formula(run):
    book = openpyxl.Workbook()
    book.active.append(["note", "day", "x", "y"])
    for place, (x, y) in enumerate(X):
        book.active.append(["=1+1", datetime.datetime(2024, 5, 1, place % 23 + 1), x, y])
        book.active.cell(place + 2, 1).data_type = "s"
    book.save("in.xlsx")
    run("choose in.xlsx --output out.xlsx")
    rows = openpyxl.load_workbook("out.xlsx").active.values
    assert [row[:-1] for row in rows] == list(book.active.values)
    run("choose in.xlsx --output out.csv")
    written = pd.read_csv("out.csv")
    assert set(written["note"]) == {"'=1+1"}
    np.testing.assert_array_equal(written[["x", "y"]], X)


def test_parquet_keeps_its_columns(run):
    frame = FRAME.assign(day=pd.date_range("2024-01-01", periods=90, tz="UTC"), big_id=2**60 + 1)
    frame.to_parquet("in.parquet")
    for source, expected in (("in.parquet", frame), ("data.csv", FRAME)):
        run(f"choose {source} --output out.parquet")
        written = pd.read_parquet("out.parquet")
        assert adjusted_rand_score(TRUTH, written.pop("cluster")) == 1
        pd.testing.assert_frame_equal(written, expected)
    run("choose in.parquet --output out.xlsx")
    assert openpyxl.load_workbook("out.xlsx").active["F2"].value == str(2**60 + 1)


def test_an_array_and_standard_input(run, monkeypatch):
    np.save("in.npy", X)
    run("choose in.npy --output out.tsv")
    np.testing.assert_array_equal(pd.read_csv("out.tsv", sep="\t")[["column 1", "column 2"]], X)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FRAME.to_csv().encode())))
    assert run("choose - --json")["k"] == 3


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("choose absent.csv", 1, "absent.csv: No such file"),
        ("choose .", 1, "directory"),
        ("choose data.csv --output ./data.csv", 1, "would overwrite the input"),
        ("choose data.csv --output link.csv", 1, "would overwrite the input"),
        ("choose data.csv --report data.csv", 1, "would overwrite the input"),
        ("choose data.csv --output nowhere/out.csv", 1, "does not exist"),
        ("choose data.csv --output out.doc", 1, "must end in"),
        ("choose data.csv --details", 1, "needs --output"),
        ("choose data.csv --k-min 5 --k-max 3", 1, "--k-min 5 is more than --k-max 3"),
        ("choose data.csv --k-min 91", 1, "--k-min 91 is more than the 90 rows"),
        ("choose data.csv --k-max two", 2, "'two' is not a whole number"),
        ("choose data.csv --encoding klingon", 1, "not an encoding"),
        ("choose data.csv --exclude x,y,kind", 1, "No column of measurements"),
        ("score data.csv", 2, "--labels"),
        ("score data.csv --labels kinds", 1, "Did you mean 'kind'"),
        ("score data.csv --labels code", 1, "90 labels in 90 rows"),
        ("score data.csv --labels kind --indices dun", 1, "Did you mean 'dunn'"),
    ],
)
def test_errors_are_one_line_and_change_nothing(run, folder, line, status, message):
    (folder / "link.csv").hardlink_to("data.csv")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert message in run(line, status)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_late_failure_leaves_earlier_files_as_they_were(run, folder, monkeypatch):
    def fail(*arguments, **keywords):
        raise RuntimeError("no ink")

    monkeypatch.setattr("symlib.cli.choose_command.choice_page", fail)
    (folder / "out.csv").write_text("earlier")
    assert "no ink" in run("choose data.csv --output out.csv --report out.html", 1)
    assert sorted(path.name for path in folder.iterdir()) == ["data.csv", "out.csv"]
    assert (folder / "out.csv").read_text() == "earlier"


def test_being_killed_while_writing_leaves_nothing(run, folder, monkeypatch):
    monkeypatch.setattr(
        "symlib.cli.choose_command.choice_page",
        lambda *_, **__: signal.raise_signal(signal.SIGTERM),
    )
    with pytest.raises(SystemExit, match="143"):
        main(["choose", "data.csv", "-o", "out.csv", "--report", "out.html"])
    assert [path.name for path in folder.iterdir()] == ["data.csv"]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize("sheets", [["Sheet1"], ["Sheet1", "Budget"]])
def test_only_an_earlier_output_is_replaced_by_a_workbook(run, folder, sheets):
    with pd.ExcelWriter("other.xlsx") as book:
        for name in sheets:
            FRAME.assign(**{"cluster" if len(sheets) > 1 else "z": 1}).to_excel(
                book, sheet_name=name
            )
    before = (folder / "other.xlsx").read_bytes()
    assert "would destroy its sheets (Sheet1" in run("choose data.csv -o other.xlsx", 1)
    assert (folder / "other.xlsx").read_bytes() == before
    run("choose data.csv -o out.xlsx --details")
    run("choose data.csv -o out.xlsx")
    assert list(pd.read_excel("out.xlsx", engine="openpyxl")) == [*FRAME, "cluster"]


def test_the_terminal_the_json_and_the_page_give_the_same_profiles(run, folder):
    text = run("choose data.csv --report out.html")
    page = re.sub(r"<[^>]*>", "", (folder / "out.html").read_text("utf-8"))
    profiles = pd.DataFrame(run("choose data.csv --json")["profiles"])
    assert set(profiles.query("not clustered")["category"]) == {"oak", "birch", "pine"}
    assert set(profiles.query("clustered")["column"]) == {"x", "y"}
    for row in profiles.to_dict("records"):
        what, figures = trait(row)
        assert f"{what} ({figures})" in text and f"{what} {figures}" in page


def survey():
    answers = np.random.default_rng(0).random((90, 12)) < np.eye(3).repeat(4, axis=1)[TRUTH] * 0.96
    frame = pd.DataFrame(np.where(answers, "yes", "no")).add_prefix("q")
    frame.iloc[5, 2] = None
    frame.to_csv("in.csv", index=False)


def words():
    counts = np.random.default_rng(0).poisson(np.eye(3).repeat(40, axis=1)[TRUTH] + 0.02)
    scipy.sparse.save_npz("in.npz", scipy.sparse.csr_matrix(counts))


def places():  # the first cluster lies across the date line
    lat, lon = X[:, 1], (X[:, 0] + 360) % 360 - 180
    pd.DataFrame({"lon": lon, "lat": lat}).to_csv("in.csv", index=False)


@pytest.mark.parametrize(
    ("write", "arguments"),
    [
        (survey, "in.csv"),
        (words, "in.npz --metric cosine"),
        (places, "in.csv --metric haversine"),
        (lambda: pd.DataFrame(cdist(X, X)).to_csv("in.csv"), "in.csv --metric precomputed"),
        (lambda: FRAME.assign(n=TRUTH + 1).to_csv("in.csv"), "in.csv --weights n --include kind"),
    ],
    ids=["categories", "sparse", "places", "distances", "weights"],
)
def test_every_kind_of_input_is_labelled_and_gets_a_page(run, folder, write, arguments):
    write()
    assert run(f"choose {arguments} -o out.csv --report out.html --json")["k"] == 3
    assert adjusted_rand_score(TRUTH, pd.read_csv("out.csv")["cluster"]) > 0.95
    assert (folder / "out.html").read_text("utf-8").count('class="card"') == 3


def test_one_column_that_makes_the_split_is_named(run):
    FRAME[TRUTH < 2].to_csv("two.csv", index=False)
    assert "One column alone makes the split: x." in run("choose two.csv")
    assert run("choose data.csv --json")["deciding_column"] is None


def imported(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_reading_profiling_and_writing_load_only_what_they_need():
    loaded = imported("-c", "import symlib.cli.choose_command; symlib.read_table('data.csv')")
    assert "pandas" in loaded
    assert not loaded & {"sklearn", "scipy", "matplotlib", "numba", "jinja2"}


def test_help_imports_nothing_heavy():
    for arguments in (["-c", "import symlib"], ["-m", "symlib", "choose", "--help"]):
        loaded = imported(*arguments)
        assert "symlib" in loaded
        assert not loaded & {"numpy", "pandas", "pyarrow"}


def test_score_gives_every_index_and_its_direction(run):
    facts = run("score data.csv --labels KIND --json")
    assert facts["scores"] == pytest.approx(symlib.scores(X, TRUTH).to_dict())
    assert facts["k_means"] == pytest.approx(facts["scores"])
    assert facts["shuffled"]["silhouette"] < 0.1
    assert facts["better"] == {
        name: index.direction for name, index in symlib.INDICES.items() if index.by_default
    }
    text = run("score data.csv --labels kind --indices silhouette,db")
    assert "beats k-means with the same k on 0 (level on 2)" in text
    assert f"silhouette high {silhouette_score(X, TRUTH):.4g}" in text


@pytest.mark.parametrize(
    ("labels", "changes"),
    [
        (TRUTH.astype(str), {0: "-1", 1: "NA", 2: "2.0"}),
        (FRAME["kind"], {0: "-1", 1: "", 2: " PINE "}),
        (FRAME["kind"].replace("oak", "None"), {0: "-1", 1: "?"}),
    ],
)
def test_score_leaves_out_noise_and_gaps_and_merges_spellings(run, labels, changes):
    frame = FRAME.assign(kind=labels)
    frame.loc[list(changes), "kind"] = list(changes.values())
    frame.to_csv("in.csv", index=False)
    facts = run("score in.csv --labels kind --indices silhouette --standardise --json")
    assert (facts["k"], facts["n_noise"], facts["missing_rows"]) == (3, 1, [3])
    assert facts["scores"]["silhouette"] == pytest.approx(
        silhouette_score(X[2:] / X[2:].std(axis=0), TRUTH[2:])
    )


def test_only_the_yardsticks_are_sampled(run, monkeypatch):
    monkeypatch.setattr(yardsticks, "_YARDSTICK_ROWS", 40)
    facts = run("score data.csv --labels kind --indices calinski_harabasz --json")
    exact, sample = (facts[key]["calinski_harabasz"] for key in ("scores", "sample"))
    assert exact == pytest.approx(symlib.score(X, TRUTH, "calinski_harabasz"))
    assert sample == pytest.approx(facts["k_means"]["calinski_harabasz"])
    assert sample < 0.7 * exact


def test_the_manual_names_every_option_and_field(run):
    notebook = json.loads((ROOT / "notebooks" / "command.ipynb").read_text("utf-8"))
    manual = "".join("".join(cell["source"]) for cell in notebook["cells"])
    for command in (
        "choose data.csv --save m",
        "assign m data.csv",
        "score data.csv --labels kind",
    ):
        options = re.findall(r"--[a-z-]{4,}", run(f"{command} --help"))
        named = {*options, *run(f"{command} --json")} - {"--help", "--standardize"}
        assert [name for name in named if f"`{name}" not in manual] == []
