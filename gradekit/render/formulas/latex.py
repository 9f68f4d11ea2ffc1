"""LaTeX read into one small, safe tree that HTML and PDF both print.

Numbers and interpolated text are cut out first, so formulas that differ only in those are converted once.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from inspect import getmembers, isclass
from xml.etree.ElementTree import Element

from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element
from msgspec import Struct

from gradekit.errors import InputError
from gradekit.render.documents.content import END, START

MAX_LENGTH = 20_000
MAX_DEPTH = 60
Shape = tuple[str, ...]  # the LaTeX between a formula's holes; a text hole comes after START

_HOLE = re.compile(rf"((?<={START})[^{END}]+|[0-9](?<![0-9^_].)(?<!frac.)(?<!binom.)[0-9]*(?:(?:\.|\{{,\}})[0-9]+)?)")
_NUMBER_0, _TEXT_0 = 0xF0000, 0x100000  # latex2mathml sees hole k as the private-use character at offset k
_STAND_IN = re.compile("([\U000f0000-\U0010ffff])")
_REWRITES = [  # what latex2mathml misreads, in terms that it reads
    (re.compile(r"(\\(?:begin|end))\{(?:aligned|align|split)\}"), r"\1{align*}"),
    (re.compile(r"\\mathrm\{((?:[^\W_]| )+)\}"), r"\\text{\1}"),
    (re.compile(r"(\\(?:[dt]?frac|binom))([0-9])([0-9])"), r"\1{\2}{\3}"),
    (re.compile(r"\\\\\[[^\]]*\]"), r"\\\\"),
    (re.compile(r"\\not\s*="), r"\\ne "),
]
# latex2mathml's own errors share no base class, and on a formula that stops short it raises Python's.
_OWN = [error for _, error in getmembers(exceptions, isclass) if issubclass(error, Exception)]
_MISREAD: tuple[type[Exception], ...] = (InputError, *_OWN, LookupError, RecursionError, StopIteration, ValueError)
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_REFUSED = {"href", "style", "class", "def", "newcommand", "newenvironment", "DeclareMathOperator", "unicode"}
_LIMITS = re.compile(r"(\\(?:min|max|lim))_")
_ACCENTS = {"¯": "bar", "^": "hat", "~": "tilde", "˙": "dot", "→": "arrow", "―": "overline"}
_ARITY = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2, "msubsup": 3, "munderover": 3}
_SIGNS = {"·": "⋅", "-": "−", "*": "∗"}
_RELATIONS = set("=≈≠≤≥<>⇒⇔⟹⟺≡")
_TALL = {"mfrac", "mtable", "munder", "munderover", "msubsup", "msqrt", "mroot"}
_SHORT_RUN, _LONG_RUN = 7, 16  # of symbols
# MathJax and LaTeX disagree on escapes inside \text, so special characters become their full-width twins.
_INERT = {ord(char): ord(char) + 0xFEE0 for char in "\\{}$&#^_%~|`<>"}


class MathNode(Struct, frozen=True):
    """MathML's tags, and: number and words (holes), upright, name, comma, accent, fenced, stack, aligned."""

    tag: str
    text: str = ""
    children: tuple["MathNode", ...] = ()


def cut(latex: str) -> tuple[Shape, list[str]]:
    """A formula's shape, and the numbers and texts that fill it."""
    parts = _HOLE.split(latex)
    return tuple(parts[::2]), parts[1::2]


def text_holes(shape: Shape) -> set[int]:
    return {k for k, part in enumerate(shape) if part.endswith(START)}


def portable(latex: str) -> str:
    """The formula as LaTeX for another program, with its text holes escaped."""
    written, *rest = latex.split(START)
    for text, _, after in (part.partition(END) for part in rest):
        inert = text.translate(_INERT)
        written += (inert if re.search(r"\\text\{[^{}]*$", written) else f"\\text{{{inert}}}") + after
    return written


def read(shape: Shape, display: bool) -> list[MathNode]:
    """The formula in pieces, between which a line may break."""
    latex = _with_stand_ins(shape)
    if len(latex) > MAX_LENGTH:
        raise InputError("errors/documents.long_formula", limit=MAX_LENGTH)
    if not latex.strip():
        return []
    try:
        root = _node(_converted(latex, display))
    except _MISREAD as error:
        fix = error.note if isinstance(error, InputError) else ""
        shown = _STAND_IN.sub("…", latex).strip()[:200]
        raise InputError("errors/documents.bad_formula", formula=shown, fix=fix) from error
    nodes = root.children if root.tag == "mrow" else (root,)
    runs = _split(nodes, _RELATIONS) if display or len(nodes) > _SHORT_RUN else [nodes]
    pieces = [piece for run in runs for piece in (_split(run, {"+", "−", ";"}) if len(run) > _LONG_RUN else [run])]
    return [MathNode("mrow", "", piece) for piece in pieces]


def _with_stand_ins(shape: Shape) -> str:
    parts = [_STAND_IN.sub("\ufffd", part) for part in shape]
    holes = [chr((_TEXT_0 if part.endswith(START) else _NUMBER_0) + k) for k, part in enumerate(parts[:-1])]
    latex = "".join(part.strip(START + END) + hole for part, hole in zip(parts, [*holes, ""], strict=True))
    for pattern, replacement in _REWRITES:
        latex = pattern.sub(replacement, latex)
    return latex


def _converted(latex: str, display: bool) -> Element:
    _check(latex)
    if display:
        latex = _LIMITS.sub(r"\1\\limits_", latex)
    root = convert_to_element(latex, display="block" if display else "inline")[0]
    if _depth(root) > MAX_DEPTH:
        raise InputError("errors/documents.deep_formula")
    return root


def _depth(element: Element) -> int:
    return 1 + max(map(_depth, element), default=0)


def _check(latex: str) -> None:
    if refused := _REFUSED.intersection(_COMMAND.findall(latex)):
        raise InputError("errors/documents.refused_command", name=min(refused))
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        raise InputError("errors/documents.unpaired_braces")
    if "%" in bare:
        raise InputError("errors/documents.per_cent")


def _split(nodes: tuple[MathNode, ...], signs: set[str]) -> Iterator[tuple[MathNode, ...]]:
    """Break before each of the signs that stands outside brackets and after an operand; after it, if it is a `;`."""
    start = depth = 0
    for at, node in enumerate(nodes):
        sign = _base(node).text if _base(node).tag == "mo" or node.text == ";" else ""
        depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
        if sign in signs and at and depth <= 0 and (nodes[at - 1].tag != "mo" or nodes[at - 1].text in ")]"):
            yield nodes[start : at + (sign == ";")]
            start = at + (sign == ";")
    yield nodes[start:]


def _base(node: MathNode) -> MathNode:
    return node.children[0] if node.tag in ("msub", "msup", "msubsup", "munder") else node


def _text(element: Element) -> str:
    return re.sub("&#x([0-9A-F]{4,5});", lambda found: chr(int(found[1], 16)), element.text or "")


def _node(element: Element) -> MathNode:
    """Keeps only known tags and no attributes, so an author's LaTeX cannot carry links, styles or code."""
    tag = element.tag
    if tag in ("mi", "mo", "mn", "mtext"):
        return _token(element)
    if tag == "mspace":
        width = re.fullmatch(r"([0-9](?:\.[0-9]+)?)em", element.get("width", ""))
        return MathNode("mspace", width[1] if width else "0")
    if tag == "mtable":
        return _table(element)
    if tag == "mover" and (accent := _ACCENTS.get(_text(element[1]))):
        return MathNode("accent", accent, (_node(element[0]),))
    if tag in _ARITY:
        if len(element) != _ARITY[tag]:
            raise InputError("errors/documents.needs_braces")
        return MathNode("stack" if element.get("linethickness") == "0" else tag, "", tuple(map(_node, element)))
    row = _row(element)
    return MathNode(tag, "", (row,)) if tag in ("msqrt", "menclose", "mphantom") else row


def _token(element: Element) -> MathNode:
    text = _text(element)
    if element.tag == "mtext" or _STAND_IN.search(text):
        parts = _STAND_IN.split(re.sub(r"\\([%&#$_{}])", r"\1", text))
        nodes = [_hole(part) if at % 2 else MathNode("mtext", part) for at, part in enumerate(parts) if part]
        return nodes[0] if len(nodes) == 1 else MathNode("mrow", "", tuple(nodes))
    if text.startswith("\\") and len(text) > 1:
        raise InputError("errors/documents.unknown_command", name=text)
    if text == "&":
        raise InputError("errors/documents.stray_ampersand")
    if len(text) > 1 and element.tag != "mn":
        return MathNode("name", text)
    if element.tag == "mi" and "bold" in element.get("mathvariant", ""):
        with suppress(KeyError, TypeError):
            letter = re.sub("GREEK |LATIN |LETTER ", "", unicodedata.name(text, ""))
            text = unicodedata.lookup(f"MATHEMATICAL BOLD ITALIC {letter}")
    if element.tag == "mi" and ("Α" <= text <= "Ω" or element.get("mathvariant") == "normal"):
        return MathNode("upright", text)
    if text in ("⏟", "⏞"):
        return MathNode("mo", text)
    if text in ("⊤", "/", "∞"):
        return MathNode("upright", text)
    if text == "∂":
        return MathNode("mi", text)
    is_sign = len(text) == 1 and unicodedata.category(text) == "Sm"
    return MathNode("mo" if is_sign else element.tag, _SIGNS.get(text, text))


def _hole(stand_in: str) -> MathNode:
    code = ord(stand_in)
    return MathNode("words", str(code - _TEXT_0)) if code >= _TEXT_0 else MathNode("number", str(code - _NUMBER_0))


def _table(element: Element) -> MathNode:
    rows = tuple(MathNode("mtr", "", tuple(map(_row, row))) for row in element)
    if element.get("displaystyle") == "true":
        return MathNode("aligned", "", rows)
    return MathNode("mtable", "left" if element[0][0].get("columnalign") == "left" else "center", rows)


def _row(element: Element) -> MathNode:
    nodes = [_node(child) for child in element]
    if nodes == [MathNode("mo", ",")]:
        return MathNode("comma")
    if nodes and element[0].get("form") == "prefix" and element[0].get("fence"):
        closing = nodes.pop() if element[-1].get("form") == "postfix" else MathNode("mo")
        is_tall = any(inner.tag in _TALL or _text(inner) == "∑" for inner in element.iter())
        is_fence = is_tall or nodes[0].text == "|"  # after a plain bar, a minus sign is spaced as a subtraction
        return MathNode("fenced" if is_fence else "mrow", "", (nodes[0], _spaced(nodes[1:]), closing))
    return _spaced(nodes)


def _spaced(nodes: list[MathNode]) -> MathNode:
    """Stretches the brackets around a matrix and sets names such as ln apart from their operands."""
    row: list[MathNode] = []
    for node in nodes:
        if len(row) > 1 and row[-1].tag in ("mtable", "stack") and node.tag == row[-2].tag == "mo":
            row[-2:] = [MathNode("fenced", "", (row[-2], row[-1], node))]
            continue
        tags = {_base(row[-1]).tag, _base(node).tag} if row else set()
        if "name" in tags and not tags & {"mo", "fenced", "mrow", "mspace"}:
            row.append(MathNode("mspace", "0.167"))
        row.append(node)
    return MathNode("mrow", "", tuple(row))
