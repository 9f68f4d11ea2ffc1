import re
import shutil
import subprocess
from fractions import Fraction

import pytest
from classroom import Classroom, table, worked_by_hand

from gradekit import draw_variant, mark
from gradekit.course.people import Student
from gradekit.exercise.assignments import build_assignment
from gradekit.render.documents.binding import continued
from gradekit.render.documents.pdf import pdf
from gradekit.render.papers import markers_key as keys
from gradekit.render.papers.on_paper import paper_sheet
from gradekit.render.papers.papers import Printer
from gradekit.resources import EXERCISES

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")

NAMES = ["Ada Quill", '#panic() ]"$x', "Иван Петров"]
ROSTER = 'student,name,group\n1,Ada Quill,A\n2,"#panic() ]""$x",A\n3,Иван Петров,A\n4,Bo Alone,B\n'
CATALOGUE = sorted(path.stem for path in EXERCISES.glob("*.toml"))


@pytest.fixture
def room(tmp_path, capsys):
    return Classroom(tmp_path, capsys)


def pages(data):
    return subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=data).decode().split("\f")[:-1]


def papers_of(exercise, count=1, folder=None, **settings):
    assignment = build_assignment({"title": "HW", "paper": True, "exercise": [exercise], **settings}, folder)
    printer = Printer(assignment, has_files=True)
    students = [Student(f"s{number}") for number in range(count)]
    return printer, [printer.papers(one, draw_variant(assignment, "seed", one.id)) for one in students]


def key_text(printer, group):
    return " ".join("\n".join(pages(continued(keys.markers_key(printer, group, "")))).split())


@pytest.mark.parametrize("top", ["", "paper = true"])
def test_each_student_starts_on_a_new_leaf(room, top):
    room.assign(top=top)
    assert room.generate(roster=ROSTER, formats="pdf") == 0
    run = pages((room.dir / "instructor/print/A.pdf").read_bytes())
    leaves = ["".join(run[at : at + 2]) for at in range(0, len(run), 2)]
    assert [[name for name in NAMES if name in leaf] for leaf in leaves] == [[name] for name in NAMES]
    assert run[0] == pages((room.handout("1") / "sheet.pdf").read_bytes())[0]


def test_a_late_student_joins_the_run_and_the_key(room):
    room.assign(top="paper = true")
    room.generate(roster=ROSTER, formats="pdf")
    other = (room.dir / "instructor/keys/B.pdf").read_bytes()
    room.generate(roster=ROSTER + "5,Late Comer,A\n", formats="pdf")
    for folder in ("print", "keys"):
        text = "".join(pages((room.dir / "instructor" / folder / "A.pdf").read_bytes()))
        assert all(name in text for name in [*NAMES, "Late Comer"])
        assert "Bo Alone" not in text
    assert (room.dir / "instructor/keys/B.pdf").read_bytes() == other


def test_an_issued_homework_moves_to_paper_and_back_with_its_numbers(room):
    room.generate(formats="pdf")
    sheet, data, key = room.handout("007") / "sheet.pdf", room.handout("007") / "w.csv", room.dir / "instructor/keys"
    before = sheet.read_bytes(), data.read_bytes()
    assert not key.exists()
    room.assign(top="paper = true")
    assert room.generate(formats="pdf") == 0
    assert "answers.txt" not in "".join(pages(sheet.read_bytes()))
    assert (data.read_bytes(), sorted(file.name for file in key.iterdir())) == (before[1], ["A.pdf", "B.pdf"])
    room.assign()
    assert room.generate(formats="pdf") == 0
    assert (sheet.read_bytes(), data.read_bytes()) == before
    assert not list(key.glob("*"))


def test_the_key_has_the_slope_and_what_a_line_through_the_origin_gives(room):
    room.assign(top="paper = true")
    room.generate(formats="pdf")
    data = room.handout("007") / "w.csv"
    x, y = ([Fraction(row[name]) for row in table(data)] for name in "xy")
    uncentred = sum(u * v for u, v in zip(x, y, strict=True)) / sum(u * u for u in x)
    text = " ".join("".join(pages((room.dir / "instructor/keys/A.pdf").read_bytes())).split())
    letter = re.search(r"(\w+) Σxy / Σx² fits a line through the origin", text)[1]
    card = text.partition(f"Ada Quill {room.students['007']['variant']}")[2]
    assert card.startswith(f" 1 {float(worked_by_hand(data)['w.b']):.2f}")
    assert re.search(rf"\b{letter} ?{float(uncentred):.2f}", card)


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_paper_asks_everything_and_speaks_of_no_files(name):
    _, (papers,) = papers_of({"use": name, "id": "zz"}, language="ru" if CATALOGUE.index(name) % 2 else "en")
    text = "".join(pages(pdf(paper_sheet(papers))))
    assert not re.search(r"answers\.txt|sheet\.html|\.csv|gradekit|zz\.|\bType\b|[Вв]ведите", text)
    assert all(re.search(rf"^{number} ", text, re.MULTILINE) for number in range(1, len(papers.questions) + 1))


@pytest.mark.parametrize("name", CATALOGUE)
def test_the_key_agrees_with_the_marker(name):
    printer, (papers,) = papers_of({"use": name})
    key = keys._Key(printer)
    key.add(papers)
    parts = {number: part for part, number in key.numbers.items()}

    def verdict(line, typed):
        part = parts[line.number]
        return mark(printer.assignment, papers.variant, {part: typed}).parts[part].judgement.verdict

    for line in key.cards[0].lines:
        if printer.assignment.parts[parts[line.number]].is_marked:
            assert verdict(line, line.right) == "correct"
            assert all(verdict(line, one) == "correct" for one in line.span.split("; ") if one and "…" not in one)
            assert all(verdict(line, text) != "correct" for _, text in line.wrong[:2])
    assert len(key.cards[0].lines) + len(key.shared) == len(parts)


def test_the_key_offers_no_negative_sum_of_squares(tmp_path):
    """RSS is 178.92, and one route with rounded steps comes to −45.98."""
    (tmp_path / "t.csv").write_text("x,y\n25,81\n16,57\n13,48\n20,81\n30,94\n29,93\n26,80\n18,66\n")
    printer, (papers,) = papers_of({"use": "inference", "data": "t.csv"}, folder=tmp_path)
    key = keys._Key(printer)
    key.add(papers)
    least, most = key.cards[0].lines[2].span.split(" … ")
    assert 0 <= float(least.replace("−", "-")) < 178.92 < float(most)


def test_the_paper_and_its_key_follow_the_courses_settings():
    settings = {"notation": "b0,b1", "instructions": "No #phones.", "due": "2027-02-01T10:00:00+03:00"}
    printer, group = papers_of({"use": "fit-line", "ask": ["normal_a"]}, **settings)
    text = "".join(pages(pdf(paper_sheet(group[0]))))
    assert all(one in text for one in ("No #phones.", "10:00", "Name"))
    assert re.search(r"\db_?[0₀] \+ \d+b_?[1₁] = ", key_text(printer, group))


def test_nothing_runs_off_the_page_with_a_long_table(room):
    ys = [10**6 + at**2 * 3701 % 900_001 + 40_000 * at for at in range(100)]
    room.write("long.csv", "x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate(ys)))
    exercise = 'use = "working-table"\ndata = "long.csv"\nask = ["fitted", "residuals"]'
    room.write("hw.toml", f"paper = true\n[[exercise]]\n{exercise}")
    assert room.generate("--count", 1, formats="pdf") == 0
    key = "".join(pages((room.dir / "instructor/keys/class.pdf").read_bytes()))
    (answers,) = table(room.dir / "instructor/key.csv")
    assert all(re.findall(r"[\d.]+", answers[f"working-table.{part}"])[-1] in key for part in ("fitted", "residuals"))
    paper = "".join(pages((room.dir / "instructor/print/class.pdf").read_bytes()))
    assert set(map(str, ys)) <= set(paper.split())


def test_a_long_key_is_typeset_in_pieces_and_loses_nobody(monkeypatch):
    monkeypatch.setattr(keys, "_LINES_AT_ONCE", 6)
    printer, group = papers_of({"use": "fit-line", "ask": ["b", "a"]}, count=5)
    text = key_text(printer, group)
    assert re.findall(r"s\d \S{4}-\S{4}", text) == [f"{one.student.id} {one.variant.code}" for one in group]
    assert text.count("Known mistakes") == 1


def test_a_model_answer_in_words_is_printed_once_unless_it_has_the_students_numbers():
    parts = {
        "why": {"kind": "text", "text": "Why square?", "solution": "Signs would cancel."},
        "say": {"kind": "text", "text": "Interpret.", "solution": "It rises by ${{ value.b }}$."},
    }
    printer, group = papers_of({"use": "fit-line", "parts": ["b", "why", "say"], "on_request": [], "part": parts}, 3)
    text = key_text(printer, group)
    assert (text.count("Signs would cancel"), text.count("It rises by")) == (1, 3)
