"""The same work by other tools. Each function gives its name and its cost, or None where it is not installed."""

import shutil
import subprocess
import sys
from importlib.util import find_spec

from benchmarks.timing import cpu_for_each, cpu_for_each_further, quickest, run

_EXAMS = {"pdf": "exams2pdf", "html": "exams2html", "moodle": "exams2moodle"}
_QUESTION = (
    "# Question\n\n| $x$ | 20 | 31 |\n|--|--|--|\n| $y$ | 210 | 290 |\n\n$$b = \\frac{S_{xy}}{S_{xx}} = 7.27$$\n"
)


def variant(kind, scratch):
    """R/exams' regression exercise; without it, one pandoc run a variant, and one pdflatex run more for a PDF."""
    if (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(exams)"], capture_output=True).returncode
    ):
        call = f'exams::{_EXAMS[kind]}("regression.Rmd", n={{}}, dir="{scratch / "exams"}")'
        return "R/exams", cpu_for_each_further(
            lambda n: ("Rscript", "-e", call.format(n)), 2, 12 if kind == "pdf" else 42
        )
    if not shutil.which("pandoc") or (kind == "pdf" and not shutil.which("pdflatex")):
        return None
    (scratch / "q.md").write_text(_QUESTION)
    if kind != "pdf":
        return "pandoc", run("pandoc", "q.md", "--mathml", "-o", "q.html", cwd=scratch).cpu
    steps = [("pandoc", "-s", "q.md", "-o", "q.tex"), ("pdflatex", "-interaction=batchmode", "q.tex")]
    return "pandoc, pdflatex", sum(run(*step, cwd=scratch).cpu for step in steps)


def comparing(pairs):
    from sympy import parse_expr, simplify

    def read(text):
        left, _, right = text.partition("=")
        return parse_expr(left) - parse_expr(right) if right else parse_expr(left)

    def same(pair):
        typed, reference = map(read, pair)
        return simplify(typed / reference).is_number if "=" in pair[0] else simplify(typed - reference) == 0

    return "SymPy", cpu_for_each(same, pairs)


def marking(pairs):
    if not find_spec("math_verify"):
        return None
    from math_verify import parse, verify

    def same(pair):
        typed, reference = (parse(f"${text.replace('−', '-').replace('·', '*').replace('ŷ', 'y')}$") for text in pair)
        return verify(reference, typed, float_rounding=2)

    return "Math-Verify", cpu_for_each(same, pairs)


def starting():
    return "import sympy", quickest(sys.executable, "-c", "import sympy", times=9)


def solving(data):
    if not find_spec("statsmodels"):
        return None
    script = (
        "import sys, pandas, statsmodels.api as sm; table = pandas.read_csv(sys.argv[1]);"
        "print(sm.OLS(table.y, sm.add_constant(table.x)).fit().summary())"
    )
    return "statsmodels", quickest(sys.executable, "-c", script, data, times=3)
