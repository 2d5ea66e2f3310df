"""Tables of scores as people write them."""

import openpyxl
import pytest

from mcc.stats.panels import panels
from mcc.stats.score_file import read_score_file

SCORES = {"café": {"a": 0.5, "b": 0.75}, "y": {"a": 0.25, "b": 0.125}}
FORMS = {
    "wide": "dataset,a,b\ncafé,0.5,0.75\ny,0.25,0.125\n",
    "decimal commas": "Data Set;a;b\r\ncafé;0,5;0,75\r\ny;0,25;0,125\r\n",
    "percent": "name\ta\tb\ncafé\t50%\t75%\ny\t25%\t12.5%\n",
    "deviations": ",a,b\ncafé,0.5 ± 0.1,0.75 (0.2)\ny,0.25±0,0.125 +/- 1\n",
    "deviation columns": "dataset,a,a_std,b,b sd\ncafé,0.5,1,0.75,1\ny,0.25,1,0.125,1\n",
    "pandas index": ",dataset,a,b\n0,café,0.5,0.75\n1,y,0.25,0.125\n",
    "summary row": "dataset,a,b\ncafé,0.5,0.75\ny,0.25,0.125\nAverage,0.375,0.4375\n",
    "remarks": "dataset,a,b,remark\ncafé,0.5,0.75,new\ny,0.25,0.125,old\n",
    "wide repeats": "dataset,run,a,b\ncafé,1,0.4,0.7\ncafé,2,0.6,0.8\ny,1,0.25,0.125\n",
    "long": "SCORE,Method,DATASET\n0.5,a,café\n0.125,b,y\n0.75,b,café\n0.25,a,y\n",
    "long, other names": "Daten,Verfahren,Wert\ncafé,a,.5\ncafé,b,.75\ny,a,.25\ny,b,.125\n",
    "metric column": (
        "dataset,model,metric,value\ncafé,a,auc,.5\ncafé,b,auc,.75\ny,a,auc,.25\ny,b,auc,.125\n"
        "café,a,f1,1\ncafé,b,f1,1\n"
    ),
    "own seeds": (
        "dataset,learner,seed,auc\ncafé,a,1,.4\ncafé,a,2,.6\ncafé,b,3,.75\ny,a,4,.25\ny,b,5,.125\n"
    ),
}


def means(path):
    experiment = read_score_file(path)
    (panel,) = panels(experiment, next(iter(experiment.metrics)))
    return panel.means.to_dict("index")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_holds_the_same_scores(tmp_path, form, encoding):
    (tmp_path / "t.csv").write_bytes(FORMS[form].encode(encoding))
    assert means(tmp_path / "t.csv") == SCORES


def test_an_encoding_may_be_named(tmp_path, comparisons):
    (tmp_path / "t.csv").write_bytes("dataset,Ü,b\nx,71,72\ny,73,75\n".encode("cp850"))
    assert list(comparisons(tmp_path / "t.csv", "--encoding", "cp850")[0]["means"]) == ["Ü", "b"]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Results"], [], ["dataset", "a", "b"], ["café", 0.5, 0.75], ["y", 0.25, 0.125]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert means(tmp_path / "t.xlsx") == SCORES


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("dataset,a,b\nx,1,2\ny,1..5,2\nz,3,4\n", "line 3: '1..5' under 'a'"),
        ("dataset,a,b\nx,1,2\ny,inf,2\n", "line 3: 'inf'"),
        ("dataset,a,a\nx,1,2\ny,3,4\n", "duplicate column, 'a'"),
        ("dataset,a,b\nx,1,2\n,3,4\n", "line 3: the cell under 'dataset' is empty"),
        ("dataset,a,b\nx,85%,86%\ny,84,83\n", "% sign"),
        ("dataset,method,score\nx,a,1\nx,b,2\nx,a,3\n", "line 4: 'x' with 'a' is a duplicate"),
        ("x,0.1,0.2\ny,0.3,0.4\n", "header"),
        ("a,b\n0.1,0.2\n0.3,0.4\n", "no column names the data sets"),
        ("method,iris,wine\na,0.1,0.2\nb,0.3,0.4\n", "transpose"),
        ("dataset,a,b\n", "no scores"),
        ("dataset,a,b\nx,71,\ny,,72\n", "no data set has a score for every method"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, cli, content, words):
    (tmp_path / "t.csv").write_text(content)
    result = cli("stats", tmp_path / "t.csv")
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_a_method_may_be_called_model(tmp_path):
    (tmp_path / "t.csv").write_text("dataset,baseline,model\nx,70,71\ny,80,83\n")
    assert means(tmp_path / "t.csv")["y"] == {"baseline": 80, "model": 83}


def test_folds_are_repeats_of_one_data_set(tmp_path, comparisons):
    rows = "".join(f"{fold},0.8{fold},0.7{fold * fold % 7}\n" for fold in range(10))
    (tmp_path / "t.csv").write_text(f"fold,a,b\n{rows}")
    (found,) = comparisons(tmp_path / "t.csv")
    assert (found["n_datasets"], found["test"], found["test_fraction"]) == (1, "corrected-t", 0.1)


def test_the_t_test_is_refused_without_repeats(tmp_path, cli):
    (tmp_path / "t.csv").write_text("dataset,a,b\nx,71,72\ny,73,75\n")
    assert "needs repeats" in cli("stats", tmp_path / "t.csv", "--test", "corrected-t").stderr


def test_a_column_that_sounds_like_a_loss_gets_a_notice(tmp_path, cli):
    path = tmp_path / "t.csv"
    path.write_text("dataset,method,error_rate\nx,a,1\nx,b,2\n")
    assert "--higher-is-better" in cli("stats", path).stderr
    assert cli("stats", path, "--lower-is-better").stderr == ""
