"""Formulas as MathML that browsers draw with no script."""

from functools import lru_cache
from html import escape

from gradekit.render.formulas.latex import MathNode, Shape, cut, read, text_holes

_MAY_SCROLL = 280  # a piece with this much MathML may be wider than a phone, and keys must reach it
_ACCENTS = {"bar": "¯", "hat": "ˆ", "tilde": "˜", "dot": "˙", "arrow": "→"}


def mathml(latex: str, display: bool = False) -> str:
    shape, values = cut(latex)
    pattern, words = _pattern(shape, display)
    filling = [escape(value) if k in words else value.replace("{,}", ",") for k, value in enumerate(values)]
    return pattern.format(*filling)


@lru_cache(maxsize=4096)
def _pattern(shape: Shape, display: bool) -> tuple[str, set[int]]:
    opening = '<math displaystyle="true">' if display else "<math>"
    pieces = [
        f"{opening}{'<mi></mi>' if k else ''}{_inner(piece)}</math>"  # the empty operand keeps a sign infix
        for k, piece in enumerate(read(shape, display))
    ]
    focus = ' tabindex="0"' if any(len(piece) > _MAY_SCROLL for piece in pieces) else ""
    if display:
        return f'<span class="display"{focus}>{"".join(pieces)}</span>', text_holes(shape)
    pieces[-1:] = [f'<span class="glued">{last}</span>' for last in pieces[-1:]]
    return "<wbr>".join(pieces), text_holes(shape)


def _inner(node: MathNode) -> str:
    """A sign that follows a relation or an opening bracket belongs to its operand."""
    printed, unary = [], False
    for child in node.children:
        is_sign = unary and node.tag == "mrow" and child.tag == "mo" and child.text in ("−", "+", "±")
        printed.append(f'<mo form="prefix">{child.text}</mo>' if is_sign else _print(child))
        unary = child.tag == "mo" and child.text not in ")]}|‖!"
    return "".join(printed)


def _escaped(text: str) -> str:
    return escape(text).replace("{", "{{").replace("}", "}}")


def _print(node: MathNode) -> str:
    text = _escaped(node.text)
    match node.tag:
        case "number":
            return f"<mn>{{{text}}}</mn>"
        case "words":
            return f"<mtext>{{{text}}}</mtext>"
        case "comma":
            return "<mn>,</mn>"
        case "upright" | "name":
            return f'<mi mathvariant="normal">{text}</mi>'
        case "mo" if node.text in "()[]{}|‖":
            return f'<mo stretchy="false" lspace="0" rspace="0">{text}</mo>'
        case "mspace":
            return f'<mspace width="{text}em"></mspace>'
        case "accent" if text == "overline":
            return f'<mrow class="overline">{_inner(node)}</mrow>'
        case "accent":
            return f'<mover accent="true">{_inner(node)}<mo stretchy="false">{_ACCENTS[text]}</mo></mover>'
        case "fenced":
            left, body, right = node.children
            return f"<mrow><mo>{_escaped(left.text)}</mo>{_print(body)}<mo>{_escaped(right.text)}</mo></mrow>"
        case "msup" if node.children[1].text in ("′", "″"):  # the font's primes are raised already
            return f"<mrow>{_print(node.children[0])}<mn>{node.children[1].text}</mn></mrow>"
        case "stack":
            return f'<mfrac linethickness="0">{_inner(node)}</mfrac>'
        case "menclose":
            return f'<mrow class="boxed">{_inner(node)}</mrow>'
        case "aligned":
            return f'<mtable class="aligned" displaystyle="true">{_inner(node)}</mtable>'
        case "mtable":
            return f'<mtable class="{text}">{_inner(node)}</mtable>'
        case "mtr":
            return f"<mtr>{''.join(f'<mtd>{_print(cell)}</mtd>' for cell in node.children)}</mtr>"
    return f"<{node.tag}>{text}{_inner(node)}</{node.tag}>"
