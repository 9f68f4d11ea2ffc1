"""Declared tables: drawing, marking, printing and the errors that an author meets."""

import csv
import json
import re
import shutil
from pathlib import Path
from string import Formatter

import numpy as np
import pytest

from gradekit.course.people import Student
from gradekit.errors import InputError
from gradekit.exercise.assignments import load_assignment
from gradekit.exercise.changes import check_change
from gradekit.exercise.drawing import draw_variant
from gradekit.exercise.variants import mark, problem_of
from gradekit.jobs.issuing.generate import generate
from gradekit.marking.slips import rows_left_out
from gradekit.marking.verdicts import Verdict
from gradekit.render.documents.content import Table
from gradekit.render.papers.papers import Printer
from gradekit.words import _sentences

TWO_SAMPLES = """
parts = ["gap", "spread", "df"]
solution = '{{ plot(y="v") }} {{ meaning("gap", x="u") }}'
[hidden]
secret = "uniform(20, 30)"
[given]
k = "pick(2, 4)"
size = "5"
[tables.main]
rows = "3*k"
columns.noise = { draw = "normal(0, 3)", hidden = true }
columns.wage = { draw = "secret + noise_i", places = 1, name = { en = "pay", ru = "зарплата" } }
[tables.later]
rows = 5
columns = { u = "i", v = "2*secret + u_i + normal(0, 3)" }
[quantity]
vbar = { formula = "sum(v_i)/n_later" }
d = { formula = "v_i - vbar" }
gap = { formula = "vbar - mean(wage_i)" }
spread = { formula = "sum((mean(wage_i) - d_i)^2)" }
df = { formula = "n + n_later - 2" }
"""
TOTAL = 'parts = ["q"]\nquantity.q.formula = "sum(y_i)"\n'


@pytest.fixture
def load(tmp_path):
    def assignment(exercise, settings="", top=""):
        (tmp_path / "own.toml").write_text(exercise, encoding="utf-8")
        (tmp_path / "hw.toml").write_text(f'{top}\n[[exercise]]\nuse = "own.toml"\n{settings}', encoding="utf-8")
        return load_assignment(tmp_path / "hw.toml")

    return assignment


def drawn(assignment, who="a"):
    return draw_variant(assignment, "secret", who).draws["own"]


def numbers(draw):
    return {name: np.array(values, float) for name, values in draw.values.items()}


def test_sums_run_over_their_own_table(load):
    assignment = load(TWO_SAMPLES)
    for who in "abcde":
        variant = draw_variant(assignment, "secret", who)
        data = numbers(variant.draws["own"])
        wage, v = data["wage"], data["v"]
        assert (len(wage), len(v)) == (3 * data["k"], 5)
        right = {
            "gap": v.mean() - wage.mean(),
            "spread": ((wage.mean() - v + v.mean()) ** 2).sum(),
            "df": len(wage) + 3,
        }
        marks = mark(assignment, variant, {f"own.{name}": f"{value:.4f}" for name, value in right.items()})
        assert len(marks.with_verdict(Verdict.CORRECT)) == 3


def test_a_problem_accounts_for_its_tables(load):
    assignment = load(TWO_SAMPLES, "n = 7")
    problem = problem_of(assignment, assignment.tasks[0], drawn(assignment))
    assert [(table.columns, table.count) for table in problem.tables] == [(("wage",), "n"), (("u", "v"), "n_later")]
    assert problem.personal == {"wage", "u", "v", "k"}
    assert problem.spellings == (("pay", "wage"), ("зарплата", "wage"))
    counts = [(slip.problem.inputs["n"], slip.problem.inputs["n_later"]) for slip in rows_left_out(problem)]
    assert counts == [(6, 5)] * 7 + [(7, 4)] * 5


def test_a_handout_has_each_table_and_nothing_hidden(load, tmp_path):
    load(TWO_SAMPLES.replace('rows = "3*k"', 'rows = "3*k"\nprinted = false'))
    generate(tmp_path / "hw.toml", tmp_path / "class", count=1, formats=["html"], solutions=True)
    (sheet,) = (tmp_path / "class").rglob("sheet.json")
    values = json.loads(sheet.read_text(encoding="utf-8"))["variant"]["draws"]["own"]["values"]
    assert not re.search("secret|noise", sheet.read_text(encoding="utf-8"))
    for name, head in (("own.csv", ["wage"]), ("own.later.csv", ["u", "v"])):
        rows = list(csv.reader(sheet.with_name(name).read_text(encoding="utf-8-sig").splitlines()))
        assert rows[0] == head
        assert [float(row[-1]) for row in rows[1:]] == list(map(float, values[head[-1]]))
    page = sheet.with_name("sheet.html").read_text(encoding="utf-8")
    assert (page.count("<table"), "in the file own.csv" in page) == (1, True)


def test_a_quiz_prints_the_table_that_a_handout_has_as_a_file(load):
    assignment = load(TOTAL + 'tables.main = { title = "North", printed = false, columns.y = "1000 + i" }')
    papers = Printer(assignment).papers(Student("s1", "Ada", ""), draw_variant(assignment, "secret", "a"))
    title, table = papers.sections[0].statement["tables"]
    assert (title, type(table)) == ("North", Table)


def test_a_fitted_line_may_use_the_columns_own_names(load):
    exercise = """
    parts = ["line"]
    tables.main.columns.educ = { draw = "i", name = { en = "years at school", ru = "стаж" } }
    tables.main.columns.wage = { draw = "3 + 2*educ_i", name = { en = "pay", ru = "зарплата" } }
    quantity.b.formula = "(wage_(2) - wage_(1))/(educ_(2) - educ_(1))"
    quantity.a.formula = "mean(wage_i) - b*mean(educ_i)"
    part.line = { kind = "line", answer = "wagehat = a + b*educ", text = "Fit it." }
    """
    assignment = load(exercise)
    variant = draw_variant(assignment, "secret", "a")
    for typed in ("wage = 3 + 2 educ", "pay = 2*years at school + 3", "Зарплата = 3 + 2·стаж"):
        assert mark(assignment, variant, {"own.line": typed}).score == 1, typed
    assert mark(assignment, variant, {"own.line": "pay = 2 + 3*educ"}).score == 0


def test_samplers_follow_their_laws(load):
    exercise = """
    [tables.main]
    rows = 500
    [tables.main.columns]
    x = { draw = "normal(50, 10)", sorted = true }
    z = "0.8*(x_i - 50)/10 + 0.6*normal(0, 1)"
    flat = "uniform(2, 4)"
    dummy = "bernoulli(0.2)"
    some = "choice(1, 5, 10)"
    steps = "previous(10) + 2"
    series = "autoregressive(0.7, 1) + 0*autoregressive(-0.9, 50)"
    y = "normal(0, x_i^2/100)"
    """
    data = numbers(drawn(load(TOTAL + exercise)))
    assert list(data["x"]) == sorted(data["x"])
    assert (data["x"].mean(), data["x"].std()) == pytest.approx((50, 10), abs=1.5)
    assert np.corrcoef(data["x"], data["z"])[0, 1] == pytest.approx(0.8, abs=0.06)
    assert (data["flat"].min(), data["flat"].mean(), data["flat"].max()) == pytest.approx((2, 3, 4), abs=0.1)
    assert data["dummy"].mean() == pytest.approx(0.2, abs=0.06)
    assert set(data["some"]) == {1, 5, 10}
    assert list(data["steps"]) == list(range(12, 1012, 2))
    assert np.corrcoef(data["series"][1:], data["series"][:-1])[0, 1] == pytest.approx(0.7, abs=0.1)
    assert data["y"][-150:].std() > 1.7 * data["y"][:150].std()


def test_a_design_is_a_declared_table(load):
    short = drawn(load(TOTAL + 'design = "line"\nn = 6'))
    assert short == drawn(load(TOTAL + '[tables.main]\ndesign = "line"\nrows = 6'))
    both = drawn(load(TOTAL + 'design = "line"\nn = 6\n[tables.b]\ndesign = "line"\ncolumns = { u = {}, v = {} }'))
    assert both.tables[1].spellings == {"u": short.tables[0].spellings["x"], "v": short.tables[0].spellings["y"]}


def test_included_quantities_work_on_ones_own_draws_and_an_option_adds_a_column(load):
    exercise = """
    include = ["shared/line"]
    parts = ["b"]
    tables.main.response = "y"
    tables.main.columns = { x = "integers(1, 30)", y = "4*x_i^0.5*exp(normal(0, 0.1))" }
    option.regressors.2.tables.main.columns.z = "bernoulli(0.5)"
    """
    assignment = load(exercise, "regressors = 2")
    draw = drawn(assignment)
    assert draw.tables[0].columns == ("x", "z", "y")
    slope = np.polyfit(numbers(draw)["x"], numbers(draw)["y"], 1)[0]
    assert float(problem_of(assignment, assignment.tasks[0], draw).exact["b"]) == pytest.approx(slope)


def test_stories_label_declared_columns_and_set_true_values(load):
    exercise = """
    hidden.size = "1"
    tables.main.columns.y = "size*integers(1, 9)"
    stories.small = { text = "S", columns.y.name = "grams" }
    stories.large = { text = "L", columns.y.name = "tonnes", hidden.size = "100" }
    """
    assignment = load(TOTAL + exercise)
    draws = [drawn(assignment, who) for who in "abcdefgh"]
    found = {(draw.tables[0].spellings["y"], numbers(draw)["y"].min() >= 100) for draw in draws}
    assert found == {(("grams",), False), (("tonnes",), True)}


def test_a_data_file_fills_the_first_table(load, tmp_path):
    (tmp_path / "d.csv").write_text("wage\n3\n4\n8\n9\n")
    draw = drawn(load(TWO_SAMPLES, 'data = "d.csv"'))
    assert (draw.values["wage"], len(draw.values["v"])) == (("3", "4", "8", "9"), 5)


def test_givens_are_drawn_again_where_a_mistake_would_pass(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "data/no-redraw.toml", tmp_path / "own.toml")
    (tmp_path / "hw.toml").write_text('[[exercise]]\nuse = "own.toml"')
    assignment = load_assignment(tmp_path / "hw.toml")
    assert {drawn(assignment, str(who)).values["k"] for who in range(40)} == {"1", "3"}  # 2*2 is 2^2


def test_givens_stand_in_any_order_and_may_share_a_samplers_name(load):
    exercise = 'parts = ["q"]\ngiven = { normal = "previous + 1", previous = "2" }\nquantity.q.formula = "3*normal"'
    draw = drawn(load(exercise))
    assert (draw.values, draw.constants) == ({"normal": "3", "previous": "2"}, ("normal", "previous"))


def test_an_issued_table_can_be_renamed_but_not_drawn_otherwise(load):
    issued = load(TWO_SAMPLES)
    check_change(issued, load(TWO_SAMPLES.replace('"pay"', '"salary"')))
    for old, new in (("places = 1", "places = 0"), ("20, 30", "20, 40"), ("rows = 5", "rows = 6")):
        with pytest.raises(InputError, match="already issued"):
            check_change(issued, load(TWO_SAMPLES.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "key", "place"),
    [
        ("v_i - vbar", "v_i - wage_i", "mixed_tables", "quantity.d.formula"),
        ("mean(wage_i) - d_i", "wage_i - d_i", "mixed_tables", "quantity.spread.formula"),
        ("2*secret + u_i", "wage_i", "mixed_tables", "tables.later.columns.v"),
        ("n_later - 2", "secret", "reads_hidden", "quantity.df.formula"),
        ("n_later - 2", "sum(noise_i)", "reads_hidden", "quantity.df.formula"),
        ("n_later - 2", "normal(0, 1)", "stray_draw", "quantity.df.formula"),
        ("pick(2, 4)", "previous(2)", "series_outside", "given.k"),
        ("pick(2, 4)", "max(wage)", "circle", ""),
        ("3*k", "k + 0.5", "bad_rows", "tables.main.rows"),
        ("3*k", "0", "bad_rows", "tables.main.rows"),
        ("3*k", "1000*k", "bad_rows", "tables.main.rows"),
        ('u = "i"', "u = {}", "undrawn", "tables.later.columns"),
        (
            'columns = { u = "i", v = "2*secret + u_i + normal(0, 3)" }',
            'design = "line"\ncolumns = { u.places = 1, v = {} }',
            "designed_column",
            "tables.later.columns.u",
        ),
        ('u = "i"', 'wage = "i"', "name_taken", "tables.later.columns.wage"),
        ("rows = 5", 'response = "w"', "undefined", "tables.later.response"),
        ("rows = 5", 'design = "lien"', "no_design", "tables.later.design"),
        ("rows = 5", "[tables.more]", "no_columns", "tables.later"),
        ('u = "i"', 'u = "bernoulli(2)"', "no_draw", "tables.later.columns.u"),
    ],
)
def test_a_fault_is_named_in_the_assignments_language(load, old, new, key, place):
    with pytest.raises(InputError) as caught:
        drawn(load(TWO_SAMPLES.replace(old, new), top='language = "RU"'))
    error = caught.value
    assert (error.note.key, error.language, Path(error.file).name) == (f"errors/exercise.{key}", "ru", "own.toml")
    assert error.place.startswith(place)
    assert re.search("[а-я]", error.problem)


def test_both_languages_fill_the_same_blanks():
    for key, sentences in _sentences("errors/exercise").items():
        english, russian = (
            {blank for _, blank, *_ in Formatter().parse(sentences[one]) if blank} for one in ("en", "ru")
        )
        assert english == russian, key


@pytest.mark.parametrize(("wish", "values"), [("k > 2", {"3"}), ("k > 3", {"1", "2", "3"})])
def test_a_preference_is_met_where_it_can_be_and_never_stops_a_draw(load, wish, values):
    assignment = load(f'parts = ["q"]\ngiven.k = "pick(1, 3)"\nquantity.q.formula = "7*k"\nprefer.large = "{wish}"')
    assert {draw_variant(assignment, "s", str(who)).draws["own"].values["k"] for who in range(20)} == values
