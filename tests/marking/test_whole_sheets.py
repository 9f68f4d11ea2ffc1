"""Sheets of simulated students, on which one answer is understood only through the others."""

from random import Random

import pytest
from msgspec import json

from benchmarks.parity import simulated
from gradekit.exercise.assignments import build_assignment
from gradekit.exercise.drawing import draw_variant
from gradekit.exercise.variants import mark
from gradekit.render.forms.checking import Posted, PracticeChecker
from gradekit.render.forms.worker import Marker


@pytest.fixture
def faults(tmp_path):
    """Each answer that is not correct, with its verdict and its mistakes."""

    def marked(use, x, y, sheet, **options):
        rows = "".join(f"{one},{other}\n" for one, other in zip(x.split(), y.split(), strict=True))
        (tmp_path / "t.csv").write_text(f"x,y\n{rows}")
        assignment = build_assignment({"exercise": [{"use": use, "id": "w", "data": "t.csv", **options}]}, tmp_path)
        answers = dict(f"w.{one}".split("=") for one in sheet.split())
        marks = mark(assignment, draw_variant(assignment, "s", "s"), answers).parts
        found = {name[2:]: marks[name].judgement for name in answers}
        return {name: (one.verdict, *one.mistakes) for name, one in found.items() if one.verdict != "correct"}

    return marked


def charged(found):
    return {name: one[1:] for name, one in found.items() if one[0] != "follow_through"}


def test_a_step_from_the_students_own_right_values_is_no_mistake_that_happens_to_give_it(faults):
    """4.38/√93.58 = 0.45, and so does the exact RSS over n − 1."""
    x, y = "6.8 5.7 11.7 7.2 12.1 10.1 4.9 12.9 5.3 12.3", "49.2 31.7 57.8 41.5 64.1 58.3 39.4 71.8 40 63.5"
    assert faults("paired-regression", x, y, "b=3.88 a=17.20 residual=153.68 s=4.38 se_b=0.45") == {}


def test_an_answer_may_be_worked_out_from_a_later_one(faults):
    """F = ESS·8/RSS, with the RSS that is asked after it."""
    x, y = "4.7 8.7 4.9 5.4 6.2 6.6 4.4 3.8 6.1 5.6", "36.3 18.9 36.2 28 31.3 30.6 41 42 28.7 31.2"
    sheet = "mean_x=5.64 mean_y=32.42 b=-4.60 a=58.36 r=-0.93 r_squared=0.86 F=49.76 residual=58.37"
    assert faults("paired-regression", x, y, sheet) == {}


def test_a_working_cannot_rest_on_a_value_that_a_later_answer_belies(faults):
    """R² is 0.81. It comes to 0.83 from an RSS of 124, which the rounded a and b give."""
    x, y = "10.3 10.6 9.7 10.1 10.5 7 12.6 11.6 7.6 13.3", "70.3 62.9 68.4 71.3 64.6 54.2 82.9 75.7 62.6 82.1"
    sheet = "b=4.13 a=26.86 r=0.90 r_squared=0.83 residual="
    assert faults("paired-regression", x, y, sheet + "124.04") == {}
    assert list(faults("paired-regression", x, y, sheet + "140.33")) == ["r_squared"]


def test_a_standard_error_through_an_unwritten_correlation(faults):
    x, y = "37 28 39 42 38 48 49 53", "309 218 298 347 323 329 368 370"
    assert faults("inference", x, y, "b=5.400 a=94.92 residual=2946 s_squared=491.0 se_b=1.107") == {}


def test_a_sum_of_rounded_logarithms_may_be_out_by_a_hundredth_but_not_by_a_miscopy(faults):
    """Σ ln y = 11.861, and 11.905 with 16.37 for the first y."""
    x, y = "0.5 0.8 1.2 1.6 2.7 4 6.3 9.8", "15.67 8.61 7.45 6.11 3.14 2.82 2.05 1.27"
    sheet = "mean_u=0.779 mean_v=1.4833 sum_uv=3.276 b=-0.8014 sum_v="
    assert "sum_v" not in faults("nonlinear", x, y, sheet + "11.866")
    assert "sum_v" in faults("nonlinear", x, y, sheet + "11.905")


def test_a_mistake_is_charged_where_it_was_made_and_not_in_the_earlier_box_that_took_it(faults):
    x, y = "81 100 142 161 96 166 97 55", "232 231 169 188 303 159 235 328"
    sheet = "b=-1.3235 a=379.1837 total=25485.875 explained=25297.1466 residual=188.7284"
    assert charged(faults("goodness-of-fit", x, y, sheet)) == {"residual": ("residuals-not-squared",)}


def test_a_mistake_is_named_from_the_students_own_rounded_values(faults):
    x, y = "38 39 21 37 40 26 28 22", "326 352 169 296 314 173 225 188"
    sheet = "xty=[2043;68111] inverse=[[2.3432,-0.0722],[-0.0707,0.0023]] coefficients=[12.2152;-130.4566]"
    assert charged(faults("matrix-form", x, y, sheet)) == {"coefficients": ("coefficients-order",)}


@pytest.mark.parametrize(
    ("use", "x", "y", "sheet"),
    [
        pytest.param(
            "inference",
            "55 132 134 112 68 135 178 86",
            "202 341 374 290 243 370 483 223",
            "b=2.2428 a=62.884 residual=3517.0 s_squared=703.40 se_b=0.25235 se_a=29.344 critical=2.5710",
            id="rounding hides it in the first wrong answer",
        ),
        pytest.param(
            "goodness-of-fit",
            "24 38 14 37 10 32 19 41",
            "124 166 130 190 63 159 83 163",
            "b=3.2233 a=48.3354 total=13247.4284 explained=10009.4688 residual=3237.9596 r_squared=0.7556 r=0.8693",
            id="no answer is 1.5% out",
        ),
    ],
)
def test_a_row_left_out_is_charged_once(faults, use, x, y, sheet):
    assert list(charged(faults(use, x, y, sheet)).values()) == [("row-left-out",)]


def test_two_values_in_each_others_boxes_cost_one_point(faults):
    """b = 1.4 and a = 2.5."""
    found = faults("fit-line", "1 2 3 4", "4 5 7 8", "mean_x=2.5 mean_y=6 sum_xx=30 b=2.5 a=1.4")
    assert found == {"b": ("incorrect", "a-b-swapped"), "a": ("follow_through",)}


def test_guesses_are_not_put_down_to_a_miscopied_value(faults):
    x, y = "1.2 2 2.8 4 4.5 5.3 6.5 6.9", "15.31 10.31 7.22 3.07 2.47 2.08 0.92 0.92"
    found = faults("nonlinear", x, y, "mean_u=1 mean_v=9 sum_uv=2 b=5", form="exponential")
    assert set(found.values()) == {("incorrect",)}


@pytest.mark.parametrize("use", ["fit-line", "goodness-of-fit", "inference", "nonlinear", "matrix-form"])
def test_a_page_that_keeps_its_workings_and_works_ahead_gives_the_same_verdicts(use, tmp_path):
    assignment = build_assignment({"exercise": [{"use": use}]}, tmp_path)
    variant, random, page = draw_variant(assignment, "s", "s"), Random(3), Marker(json.encode(assignment), True)
    page.open(json.encode([variant, {}]))
    answers = {}
    for _ in range(3):  # each student types over the last one's answers
        for part, text in simulated(assignment, variant, random).items():
            answers[part] = text
            page.reply(json.encode(Posted("check", answers, (part,))))
            while page.warm_up():
                pass
        everything = Posted("check", answers)
        afresh = PracticeChecker(assignment, variant, {}).reply(everything)
        assert page.reply(json.encode(everything)) == json.encode(afresh, enc_hook=str).decode()
