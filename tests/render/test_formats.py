import re
import shutil
import subprocess
from html import unescape
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from sample_documents import FOLDER, WORDING, sample

from gradekit.errors import InputError
from gradekit.render.documents import markup
from gradekit.render.documents.binding import continued, duplex_run
from gradekit.render.documents.content import Document, Html, Table, Tex
from gradekit.render.documents.html import html_fragment, html_page, lms_html, style_sheet
from gradekit.render.documents.markdown import markdown
from gradekit.render.documents.pdf import pdf
from gradekit.render.documents.templating import Templates
from gradekit.render.formulas import mathml
from gradekit.render.output import write

TEMPLATES = Templates("en", FOLDER)
AWKWARD = [
    "=1+1",
    "<b>x</b> &amp;",
    "#x $y$",
    "{{ 7*7 }} {0}",
    "*a* _b_",
    "a|b",
    '"]#panic() //',
    "\\frac \\",
    "1. one",
    "- [a](b)",
]
EVERYWHERE = """## {{ v }}

{{ v }}

- *{{ v }}* and `{{ v }}`

> $x = {{ v }}$ and {{ muted(v) }}

| h |
|---|
| {{ v }} |

{{ table([v], [[v]]) }}

```
{{ v }}
```
"""
FORMULAS = [
    r"\sum_{i=1}^n (x_i - \bar{x})^2 \ge 0, \quad \min_{a,b} f \to \infty",
    r"\hat\alpha + \widehat{y} + \tilde b + \overline{x y} \approx -1{,}5 \cdot 10^{-3}",
    r"\sqrt[3]{2} \ne \dfrac12 \binom{n}{2} \left| \frac{a}{b} \right| \left. x \right|_0",
    r"\operatorname{Cov}(x, y) = \mathrm{E}[xy] - \mathbb{E} x \ln y \pm 5\% \times |t| / 2",
    r"\boldsymbol\beta = (\mathbf{X}^\top X)^{-1} X' y \in \{1, \ldots, n\}",
    r"\begin{bmatrix} 1 & \\ -2{,}5 & x \end{bmatrix} \begin{vmatrix} a & b \\ c & d \end{vmatrix}",
    r"\rho(e) = \begin{cases} e^2 / 2, & |e| \le k \\ k|e|, & \text{иначе, 2 раза} \end{cases}",
    r"\left\{ \begin{aligned} 2a + b &= 1 \\[2pt] a &= 35\,000{,}5 \end{aligned} \right.",
    r"\underbrace{a + b}_{c} \overset{?}{=} \boxed{7{,}23} \phantom{x} {}^2 \Big( x \Big)",
]


def document(text, **values):
    return Document(TEMPLATES.wording(text, values), "en")


def pdf_text(data, *options):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    return subprocess.check_output(["pdftotext", *options, "-", "-"], input=data).decode()


def tags(html):
    return re.findall(r"</?\w+", html)


def text_of(html):
    return unescape(re.sub("<[^>]*>", "", html))


@pytest.mark.parametrize("language", ["en", "ru"])
def test_the_sample_is_written_in_every_format(language, tmp_path):
    sheet, solution = sample(Templates(language, FOLDER))
    for suffix in ("pdf", "html", "md"):
        write(solution, tmp_path / f"solution.{suffix}")
    total = "140625"
    assert total in (tmp_path / "solution.md").read_text(encoding="utf-8")
    assert f"<mn>{total}</mn>" in (tmp_path / "solution.html").read_text(encoding="utf-8")
    assert "<input" in html_fragment(sheet)
    assert "input" not in markdown(sheet)
    text = pdf_text((tmp_path / "solution.pdf").read_bytes())
    assert WORDING[language]["name"] in text
    assert ("353,22" if language == "ru" else "353.22") in text


def test_further_students_convert_nothing(monkeypatch):
    first = [html_fragment(one) for one in sample(TEMPLATES, 0)]
    monkeypatch.delattr(markup, "parse")
    monkeypatch.delattr(mathml, "read")
    assert [html_fragment(one) for one in sample(TEMPLATES, 1)] != first


def test_pdf_is_the_same_every_time_and_has_no_date():
    sheet = sample(TEMPLATES)[0]
    assert pdf(sheet) == pdf(sheet)
    assert b"CreationDate" not in pdf(sheet)


def test_bound_documents_start_on_new_leaves_or_run_on():
    two_pages = document("One\n\n{{ page_break() }}\n\nTwo{{ box }}", box=Html("<input>"))
    documents = [document("Alone"), two_pages, document("Last")]
    pages = pdf_text(duplex_run(map(pdf, documents))).split("\f")
    assert [page.split() for page in pages[:-1]] == [["Alone", "1"], [], ["One", "1"], ["Two", "2"], ["Last", "1"], []]
    pages = pdf_text(continued(documents)).split("\f")
    assert [page.split() for page in pages[:-1]] == [["Alone", "1"], ["One", "2"], ["Two", "3"], ["Last", "4"]]


def test_a_question_stays_with_its_options_wherever_the_page_ends():
    question = "{{ item(n) }} Ask{{ n }}\n\n    Pick.\n\n    1. One\n    2. Two\n    3. End{{ n }}\n"
    text = pdf_text(pdf(document("{% for n in range(1, 60) %}" + question + "{% endfor %}")))
    assert text.count("\f") > 5
    for page in text.split("\f"):
        assert re.findall(r"Ask(\d+)", page) == re.findall(r"End(\d+)", page)


def test_a_question_stays_with_its_working_and_a_formula_with_its_answer():
    why = "{{ 'Why. ' * (n * n % 11 * 5 + 1) }}"
    question = "{{ item(n) }} Ask{{ n }}\n\n    " + why + "\n\n    $$ x = {{ n }} $$\n\n    End{{ n }}\n"
    text = pdf_text(pdf(document("{% for n in range(1, 60) %}" + question + "{% endfor %}")))
    assert text.count("\f") > 5
    for page in text.split("\f"):
        assert re.findall(r"Ask(\d+)", page) == re.findall(r"End(\d+)", page)


def test_no_line_ends_inside_a_name_a_short_formula_or_a_percentage():
    line = "{{ 'i' * n }} " + "word " * 13 + "$x = 14$ at $5$% {{ muted('[fit-line.b]') }}\n\n"
    text = pdf_text(pdf(document("{% for n in range(1, 45) %}" + line + "{% endfor %}")), "-layout")
    assert [len(re.findall(whole, text)) for whole in ("= 14", "5\u2060?%", "fit-line.b")] == [44] * 3


def test_a_pdf_is_tagged_for_screen_readers():
    data = pdf(sample(TEMPLATES)[0])
    assert b"/StructTreeRoot" in data
    assert b"/Lang" in data


@pytest.mark.parametrize("value", AWKWARD)
def test_values_stay_text(value):
    awkward, harmless = document(EVERYWHERE, v=value), document(EVERYWHERE, v="word")
    assert tags(html_fragment(awkward)) == tags(html_fragment(harmless))
    assert text_of(html_fragment(awkward)).count(value) == 10
    assert tags(lms_html(awkward)) == tags(lms_html(harmless))
    reader = MarkdownIt().enable("table").use(dollarmath_plugin)
    assert tags(reader.render(markdown(awkward))) == tags(reader.render(markdown(harmless)))
    assert "".join(pdf_text(pdf(awkward), "-raw").split()).count("".join(value.split())) == 10


def test_line_breaks_and_odd_characters_stay_in_their_place():
    odd = document(EVERYWHERE, v="a\r\n\n# b```\x00\x02\x03\ufdd0\ud800\ue000\U000f0000")
    html = html_fragment(odd)
    assert html.count("a<br><br># b```" + "\ufffd" * 5 + "\ue000\U000f0000") == 9
    assert "<h1>" not in MarkdownIt().render(markdown(odd))
    assert pdf(odd).startswith(b"%PDF")


def test_authors_get_no_html_links_or_typst():
    text = r'<script>x</script> [a](b) ![a](b) #read("x") $\text{<img> #read("x")} "#x"$ costs $5 or $6'
    html = html_fragment(document(text))
    assert not {"<script", "<a", "<img"} & set(tags(html))
    assert "costs $5 or $6" in html
    assert pdf_text(pdf(document(text))).count('#read("x")') == 2


@pytest.mark.parametrize("latex", FORMULAS)
def test_both_formats_show_the_same_digits(latex):
    both = document("$${{ f }}$$\n\n{{ f }}", f=Tex(latex))
    digits = sorted(re.findall("[0-9]", latex.replace("[2pt]", "")) * 2)
    assert sorted(re.findall("[0-9]", text_of(html_fragment(both)))) == digits
    assert sorted(re.findall("[0-9]", pdf_text(pdf(both), "-H", "700", "-W", "600"))) == digits


def test_numbers_in_formulas_keep_their_places():
    html = html_fragment(document(r"$\sqrt[3]{ {{ a }} } x^{{ k }} \cdot{{ t }}$", a="-35,65", k=12, t=Tex("y")))
    formula = ElementTree.fromstring(html)
    assert ["".join(part.itertext()) for part in formula.find(".//mroot")] == ["−35,65", "3"]
    assert ["".join(part.itertext()) for part in formula.find(".//msup")] == ["x", "12"]
    assert "<mn>35,65</mn>" in html


def test_long_formulas_and_wide_tables_stay_on_the_page():
    terms = " + ".join(map(str, range(1000, 1040)))
    wide = Table(range(25), [range(1000, 1025)])
    long = document(r"$$s = {{ t }} = \frac{ {{ t }} }{2}$$" + "\n\n{{ wide }}", t=Tex(terms), wide=wide)
    boxes = pdf_text(pdf(long), "-bbox")
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < 540
    assert html_fragment(long).count("<math") > 2


def test_markdown_tables_have_alignment_and_a_totals_row():
    html = html_fragment(document("| $x$ | y |\n|:-:|--:|\n| 1 | 2 |\n| **Sum** | 3 |"))
    assert '<tbody><tr><td class="c">1</td><td class="r">2</td></tr></tbody><tfoot>' in html


def test_a_long_table_needs_no_markdown(monkeypatch):
    long = document("{{ t }}", t=Table(["x", "y"], [[k, -k] for k in range(10_000)]))
    monkeypatch.delattr(markup, "parse")
    assert html_fragment(long).count("<tr>") == 10_001


def test_an_lms_gets_latex():
    html = lms_html(document(r"$a < {{ n }} \text{ {{ u }}}$ {{ t }} $$b$$", n="1,5", u="kg}", t=r"\(x\) {1:SA:=a}"))
    assert r"\(a &lt; 1{,}5 \text{ kg｝}\)" in html
    assert r"\[b\]" in html
    assert html.count(r"\(") == 1
    assert "{1:" not in html


def test_a_page_holds_its_font_and_a_served_style_sheet_links_it():
    page = Document("Text", "ru", title="</title>")
    assert "data:font/woff2" in html_page(page)
    assert len(html_page(page)) < 60_000
    for part in ('lang="ru"', "&lt;/title&gt;", "<meta name=a>", "<script>go()</script>"):
        assert part in html_page(page, head="<meta name=a>", script="go()")
    assert '"/maths.woff2"' in style_sheet("/maths.woff2")
    assert "data:" not in style_sheet("/maths.woff2")


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("a", "sheet.docx", "End its name in"),
        ("a", "missing/sheet.md", "cannot be written"),
        ("> {{ page_break() }}", "sheet.pdf", "page breaks"),
    ],
)
def test_what_cannot_be_written_is_explained(text, name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write(document(text), tmp_path / name)
    assert not list(tmp_path.iterdir())
