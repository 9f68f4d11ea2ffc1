"""What an instructor's own templates and choice of parts put on a sheet."""

from classroom import Classroom

from gradekit.resources import TEMPLATES


def test_a_macro_that_a_shipped_template_needs_is_asked_of_the_own_file(tmp_path, capsys):
    room = Classroom(tmp_path, capsys)
    shipped = (TEMPLATES / "parts.md").read_text(encoding="utf-8")
    own = room.write("templates/parts.md", shipped.replace("terms(", "my_terms("))
    room.assign(top="paper = true")
    assert room.generate(formats="pdf") == 2
    assert f'{own}: parts.md has no macro "terms"' in room.err
    assert "paper.md" not in room.err


def test_a_sum_is_asked_for_with_its_symbol_once(tmp_path, capsys):
    room = Classroom(tmp_path, capsys)
    room.write("own.toml", 'include = ["shared/sums"]\nparts = ["sum_x", "sum_y"]')
    room.write("hw.toml", '[[exercise]]\nuse = "own.toml"')
    assert room.generate(formats="html") == 0
    wanted = 'Find the sum <span class="glued"><math'
    assert (room.handout("007") / "sheet.html").read_text(encoding="utf-8").count(wanted) == 2
