"""Documents as PDF, through one reused Typst compiler with only its own fonts."""

import re
from collections import deque
from functools import cache
from threading import Lock

import typst

from gradekit.errors import InputError, located
from gradekit.render.documents.content import (
    NUMBER,
    SIDES,
    Document,
    Figure,
    Furniture,
    Html,
    PageBreak,
    plain,
    printable,
)
from gradekit.render.documents.markup import Format
from gradekit.render.formulas.typst_maths import string, typst_formula
from gradekit.resources import TEMPLATES

_CALLS = {"lead": "lead", "em": "emph", "strong": "strong", "code": "code", "pre": "code-block", "blockquote": "note"}
_NUMBER_CELL = re.compile(f'#"{NUMBER.pattern}"')
_WIDTHS = {"−": 1.6, ".": 0.6, ",": 0.6}  # in digits
_REMEMBERED = 10  # Typst keeps all that it worked out for this many compilations
_MOST_KEPT = 100_000  # bytes of their sources; each costs about a kilobyte of memory
_compiling = Lock()
_kept: deque[int] = deque(maxlen=_REMEMBERED)


class _Typst(Format):
    """Text is only ever a string literal. The functions called here are in templates/page.typ and paper.typ."""

    def text(self, text: str) -> str:
        return "#" + string(text.replace(" —", "\u00a0—"))  # no line starts with a dash

    def formula(self, latex: str, display: bool) -> str:
        return typst_formula(latex, display)

    def element(self, tag: str, body: str) -> str:
        if tag == "p":
            return f"{body}\n\n"
        if tag == "hr":
            return "#divider;"
        return f"#{_CALLS[tag]}[{body}]" if tag in _CALLS else f"#heading(level:{tag[1]})[{body}]"

    def listing(self, items: list[str], start: int | None) -> str:
        """An item with a numbered list in it, as a question with its options is, stays on one page."""
        items = [f"#whole[{item}]" if "#enum(" in item else item for item in items]
        return f"#list({_arguments(items)})" if start is None else f"#enum(start:{start},{_arguments(items)})"

    def table(self, head: list[str], rows: list[list[str]], total: list[str], align: str) -> str:
        sides = "".join(f"{SIDES[side]}," for side in align)
        body = "".join(map(_arguments, rows))
        widest = "".join(map(_widest_number, zip(*rows, strict=True))) or "none," * len(align)
        return sides and f"#booktabs(({sides}),({_arguments(head)}),({body}),({_arguments(total)}),({widest}))"

    def style(self, name: str, opening: bool) -> str:
        return f"#{name}[" if opening else "]"

    def block(self, block: Figure | Html | PageBreak) -> str:
        if isinstance(block, Figure):
            return f"#plot({string(block.svg)},{string(plain(block.alt))},{string(plain(block.caption))})"
        return "#pagebreak(weak:true)" if isinstance(block, PageBreak) else ""

    def furniture(self, piece: Furniture) -> str:
        return f"#{piece.name}{self._value(piece.arguments)};"

    def _value(self, value: object) -> str:
        if isinstance(value, list):
            return f"({''.join([f'{self._value(one)},' for one in value])})"
        if isinstance(value, dict):
            return f"[{self.fill(value['source']).strip()}]"
        return string(value) if isinstance(value, str) else str(value)


_TYPST = _Typst()


def pdf(document: Document, pages_before: int = 0) -> bytes:
    """Tagged for screen readers. Its pages are numbered on from `pages_before`."""
    with located(document.template):
        body = _TYPST.fill(document.source)
    language, title, footer = (string(plain(text)) for text in (document.language, document.title, document.footer))
    source = f"#set document(title:{title},date:none)\n#sheet({language},{footer},{pages_before})[{body}]"
    try:
        return _compiled(printable(source).encode())
    except typst.TypstError as error:
        raise InputError("errors/documents.no_pdf", file=document.template, message=error.message) from error


def _compiled(source: bytes) -> bytes:
    """The only way to make Typst forget long documents is to give it empty ones."""
    with _compiling:
        while any(_kept) and sum(_kept) + len(source) > _MOST_KEPT:
            _compiler().compile(_preamble(), format="pdf")
            _kept.append(0)
        _kept.append(len(source))
        result = _compiler().compile(_preamble() + source, format="pdf")
    assert isinstance(result, bytes)
    return result


def _widest_number(column: tuple[str, ...]) -> str:
    """Of a column of numbers, so that Typst need not lay each cell out three times to size the table."""
    if not all(map(_NUMBER_CELL.fullmatch, column)):
        return "none,"
    return f"[{max(column, key=lambda cell: sum(_WIDTHS.get(sign, 1) for sign in cell))}],"


def _arguments(bodies: list[str]) -> str:
    return "".join([f"[{body}]," for body in bodies])


@cache
def _preamble() -> bytes:
    return b"".join((TEMPLATES / name).read_bytes() for name in ("page.typ", "paper.typ"))


@cache
def _compiler() -> "typst.Compiler":
    fonts = typst.Fonts(include_system_fonts=False)
    return typst.Compiler(root=TEMPLATES / "fonts", font_paths=fonts, ignore_system_fonts=True)
