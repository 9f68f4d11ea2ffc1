"""A matrix as students type it: LaTeX, brackets, semicolons, or pasted from a spreadsheet."""

import re
from collections.abc import Iterator

from gradekit.maths.reading import NUMBERS_ONLY, readings, sides_of
from gradekit.maths.tokens import PLAIN, Unreadable
from gradekit.maths.tree import Grid, Node, Product, Quotient, names_in

_ENVIRONMENT = re.compile(r"(.*?)\\begin\{(?:[pbv]?matrix|array\}\{\w+)\}(.*)\\end\{\w+\}(.*)", re.DOTALL)
_DECORATION = re.compile(r"\\left|\\right|\$|\\[()\[\]](?=\s|$|\\)|(?:\^\{?(?:T|\\top)\}?|ᵀ|')$")
_NESTED_ROW = re.compile(r"[\[({]((?:[^\[\](){}]|\([^()]*\))*)[\])}]")
_ROW_BREAK = re.compile(r"\\\\|[;\n]")
_CELL_BREAKS = [re.compile(pattern) for pattern in (r"[&;\t]|,\s", r"(?<![-+*/(])\s+(?![-+*/]\s)|[&;]", r"[&;\t,]")]


def read_matrix(text: str) -> list[Node]:
    """Every reading, since `4,10` may be one entry or two. A row of numbers also stands for a column."""
    factor, body, divisor = _split(_DECORATION.sub("", sides_of(text)[-1].translate(PLAIN)).strip())
    found, errors = [], []
    for rows in _layouts(body):
        try:
            found += [_scaled(grid, factor, divisor) for grid in _grids(rows)]
        except Unreadable as error:
            errors.append(error)
    if not found:
        raise errors[0] if errors else Unreadable("matrix")
    if names_in(found[0]):
        raise Unreadable("substitute")
    return list(dict.fromkeys(found))


def _split(text: str) -> tuple[str, str, str]:
    """A factor in front, the entries, and a divisor behind."""
    if found := _ENVIRONMENT.fullmatch(text):
        return found[1].rstrip("([ "), found[2], found[3].lstrip(")] ")
    end = max(map(text.rfind, "])}"))
    depth = 0
    for start in range(end, -1, -1):
        depth += (text[start] in "])}") - (text[start] in "[({")
        if depth == 0:
            body = text[start + 1 : end]
            is_whole = re.search(r"[;,&\s]", body) and not re.search(r"[\];\t]", text[:start])
            return (text[:start], body, text[end + 1 :]) if is_whole else ("", text, "")
    return "", text, ""


def _layouts(body: str) -> Iterator[list[list[str]]]:
    is_nested = not _NESTED_ROW.sub("", body).strip(",; \t\r\n")
    lines = _NESTED_ROW.findall(body) if is_nested else _ROW_BREAK.split(body)
    lines = [line.strip(" \r\n,") for line in lines if line.strip()]
    for cell_break in _CELL_BREAKS:
        rows = [[cell.strip().rstrip(",") for cell in cell_break.split(line.strip())] for line in lines]
        if len({len(row) for row in rows}) == 1:
            yield rows


def _grids(rows: list[list[str]]) -> Iterator[Grid]:
    cells = [[readings(cell, NUMBERS_ONLY) for cell in row] for row in rows]
    for reading in (0, -1):
        grid = tuple(tuple(cell[reading] for cell in row) for row in cells)
        yield Grid(grid)
        if len(grid) == 1:
            yield Grid(tuple((cell,) for cell in grid[0]))


def _scaled(grid: Grid, factor: str, divisor: str) -> Node:
    node: Node = grid
    if factor := re.sub(r"(?:\*|\\cdot|\\times)\s*$", "", factor).strip():
        node = Product((readings(factor, NUMBERS_ONLY)[-1], node))
    if divisor := divisor.strip():
        if not divisor.startswith("/"):
            raise Unreadable("unexpected", divisor)
        node = Quotient(node, readings(divisor[1:], NUMBERS_ONLY)[-1])
    return node
