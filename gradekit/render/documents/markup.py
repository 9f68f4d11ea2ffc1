"""Markdown with holes, converted once for each skeleton and then only filled in."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from gradekit.errors import InputError
from gradekit.render.documents import content
from gradekit.render.documents.content import BLOCK, END, NEWLINE, NUMBER, OPEN, START, TEX, TEXT

MAX_MARKDOWN = 1_000_000  # characters outside holes; a long table is a hole
Slot = Callable[[list[str]], str]

_HOLE = re.compile(f"{START}([^{END}]*){END}")
_SECTION = re.compile(r"\n(?=#{1,6} )")
MARK = re.compile("\ufdd0([0-9]+)\ufdd1")  # noncharacters, which `printable` keeps out of every source
MATHS = ("math_inline", "math_inline_double", "math_block")


def cut(source: str) -> tuple[tuple[str, ...], list[str]]:
    """A source's skeleton, and its holes, each starting with the letter of its kind."""
    parts = _HOLE.split(source)
    return tuple(parts[::2]), parts[1::2]


def marked(skeleton: Sequence[str]) -> str:
    return "".join(f"{part}{_mark(k)}" for k, part in enumerate(skeleton[:-1])) + skeleton[-1]


def parse(markdown: str, inline: bool = False) -> SyntaxTreeNode:
    return SyntaxTreeNode(_parser().parseInline(markdown) if inline else _parser().parse(markdown))


def in_formula(hole: str) -> str:
    """A hole as LaTeX: a number is a number, and other text stays text, between START and END."""
    kind, payload = hole[0], hole[1:]
    if kind == TEX:
        return payload
    if kind != TEXT:
        return ""
    if NUMBER.fullmatch(payload):
        return payload.replace(",", "{,}").replace("−", "-")
    return START + payload.replace(NEWLINE, " ") + END


def _mark(index: int) -> str:
    return f"\ufdd0{index}\ufdd1"


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["link", "image", "autolink", "reference", "code", "lheading"])
    return parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)


class Format(ABC):
    """How one output format writes each thing. Arguments named `body` are already in that format."""

    def __init__(self) -> None:
        self._plan = lru_cache(maxsize=1024)(self._compile)

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def formula(self, latex: str, display: bool) -> str: ...

    @abstractmethod
    def element(self, tag: str, body: str) -> str:
        """`tag` is p, lead (a p that stays with the next), h1 to h6, em, strong, code, pre, blockquote or hr."""

    @abstractmethod
    def listing(self, items: list[str], start: int | None) -> str: ...

    @abstractmethod
    def table(self, head: list[str], rows: list[list[str]], total: list[str], align: str) -> str: ...

    @abstractmethod
    def style(self, name: str, opening: bool) -> str: ...

    @abstractmethod
    def block(self, block: content.Figure | content.Html | content.PageBreak) -> str: ...

    def furniture(self, piece: content.Furniture) -> str:
        return ""

    def fill(self, source: str) -> str:
        """Sections are cached apart, so documents that mix the same sections differently stay cheap."""
        if len(source) > MAX_MARKDOWN and len(_HOLE.sub(" ", source)) > MAX_MARKDOWN:
            raise InputError("errors/documents.too_long", limit=MAX_MARKDOWN)
        fenced = "```" in source or "~~~" in source
        return "".join(map(self._section, [source] if fenced else _SECTION.split(source)))

    def _section(self, source: str, inline: bool = False) -> str:
        skeleton, holes = cut(source)
        return "".join([step if isinstance(step, str) else step(holes) for step in self._plan(skeleton, inline)])

    def _compile(self, skeleton: tuple[str, ...], inline: bool) -> list[str | Slot]:
        walk = _Walk(self)
        parts = MARK.split(walk.children(parse(marked(skeleton), inline)))
        return [walk.slots[int(part)] if at % 2 else part for at, part in enumerate(parts) if part]

    def hole(self, index: int, holes: list[str]) -> str:
        kind, payload = holes[index][0], holes[index][1:]
        if kind == TEXT:
            return self.text(payload)
        if kind == TEX:
            return self.formula(payload, False)
        if kind != BLOCK:
            return self.style(payload, kind == OPEN)
        block = content.read_block(payload)
        if isinstance(block, content.PackedTable):
            rows = [self._cells(row) for row in block.rows]
            return self.table(self._cells(block.head), rows, self._cells(block.total), block.align)
        if isinstance(block, content.Inline):
            return self._section(block.source, True)
        return self.furniture(block) if isinstance(block, content.Furniture) else self.block(block)

    def _cells(self, row: list[content.Cell]) -> list[str]:
        return [self.text(cell) if isinstance(cell, str) else self._section(cell[0], True) for cell in row]


class _Walk:
    """Writes a Markdown tree in a format, with a mark and a slot wherever the output depends on a hole."""

    def __init__(self, output: Format) -> None:
        self.output = output
        self.slots: list[Slot] = []

    def children(self, node: SyntaxTreeNode) -> str:
        return "".join(self._write(child, _leads(node, at)) for at, child in enumerate(node.children))

    def _write(self, node: SyntaxTreeNode, leads: bool) -> str:
        match node.type:
            case "inline":
                return self.children(node)
            case "paragraph" if leads:
                return self.output.element("lead", self.children(node))
            case "math_block" if leads:
                return self.output.element("lead", self._formula(node.content, True))
            case "text":
                return self._text(node.content)
            case "softbreak" | "hardbreak":
                return self.output.text(" " if node.type == "softbreak" else NEWLINE)
            case "code_inline" | "fence":
                code = self._text(node.content.removesuffix("\n").replace("\n", NEWLINE))
                return self.output.element("pre" if node.type == "fence" else "code", code)
            case kind if kind in MATHS:
                return self._formula(node.content, kind != "math_inline")
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                return self.output.listing([self.children(item) for item in node.children], start)
            case "table":
                return self._table([row for group in node.children for row in group.children])
        return self.output.element(node.tag, self.children(node))

    def _slot(self, slot: Slot) -> str:
        self.slots.append(slot)
        return _mark(len(self.slots) - 1)

    def _text(self, text: str) -> str:
        return "".join(
            self._slot(partial(self.output.hole, int(part))) if at % 2 else self.output.text(part)
            for at, part in enumerate(MARK.split(text))
            if part
        )

    def _formula(self, latex: str, display: bool) -> str:
        parts = MARK.split(latex.strip())
        if len(parts) == 1:
            return self.output.formula(parts[0], display)
        return self._slot(lambda holes: self.output.formula("".join(_filled(parts, holes)), display))

    def _table(self, rows: list[SyntaxTreeNode]) -> str:
        """A last row that starts in bold is the totals row."""
        head, *body = [[self.children(cell) for cell in row.children] for row in rows]
        styles = [str(cell.attrs.get("style", "text-align:left")) for cell in rows[0].children]
        has_total = body and rows[-1].children[0].children[0].content.startswith("**")
        total = body.pop() if has_total else []
        return self.output.table(head, body, total, "".join(style.partition(":")[2][0] for style in styles))


def _leads(parent: SyntaxTreeNode, at: int) -> bool:
    """Whether a child stays on one page with the next: words with their formula, and in a list, the first paragraph,
    or a formula with its answer."""
    is_listed = parent.type == "list_item"
    match [child.type for child in parent.children[at : at + 3]]:
        case ["paragraph", "math_block", *_]:
            return True
        case ["paragraph", _, *_]:
            return is_listed and at == 0
        case ["math_block", "paragraph", *after]:
            return is_listed and after != ["math_block"]
    return False


def _filled(parts: list[str], holes: list[str]) -> Iterator[str]:
    for at, part in enumerate(parts):
        if at % 2 == 0:
            yield part
        else:  # the space keeps a hole's first letter off the end of a command such as \cdot
            before = parts[at - 1][-1:]
            latex = in_formula(holes[int(part)])
            if before in ("^", "_"):
                latex = f"{{{latex}}}"
            yield f" {latex}" if before.isalpha() else latex
