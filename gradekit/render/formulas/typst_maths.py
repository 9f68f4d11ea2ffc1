"""Formulas as Typst. Every character is escaped, so a formula holds no code but the calls written here."""

from functools import lru_cache

from gradekit.render.documents.content import NEWLINE
from gradekit.render.formulas.latex import MathNode, Shape, cut, read, text_holes

_FITS_A_LINE = 60  # LaTeX no longer than this needs no breaking
_FITS_IN_PIECES = 150  # beyond this, a piece may have to shrink
_CALLS = {
    "mfrac": "frac({},{})",
    "stack": "mat(delim:#none,{};{})",
    "msqrt": "sqrt({})",
    "mroot": "root({1},{0})",
    "msub": "attach({},br:{})",
    "msup": "attach({},tr:{})",
    "msubsup": "attach({},br:{},tr:{})",
    "munder": "attach(limits({}),b:{})",
    "mover": "attach(limits({}),t:{})",
    "munderover": "attach(limits({}),b:{},t:{})",
    "menclose": "boxed({})",
    "mphantom": "#hide(${}$);",
    "comma": "#tight;",
}
_NOTHING = "#none;"


def string(text: str) -> str:
    """A Typst string literal."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace(NEWLINE, "\n") + '"'


def typst_formula(latex: str, display: bool) -> str:
    shape, values = cut(latex)
    pattern, words = _pattern(shape, display, (len(latex) > _FITS_A_LINE) + (len(latex) > _FITS_IN_PIECES))
    filling = [string(value) if k in words else value.replace("{,}", "#tight;") for k, value in enumerate(values)]
    return pattern.format(*filling)


@lru_cache(maxsize=4096)
def _pattern(shape: Shape, display: bool, length: int) -> tuple[str, set[int]]:
    nodes = read(shape, display)
    pieces = [_print(node) for node in nodes]
    words = text_holes(shape)
    if not display or not pieces:  # the joiner keeps a % or a dash on the formula's line
        inline = f"${''.join(pieces)}$"
        is_kept_whole = not length and any(one.tag == "mo" for node in nodes for one in node.children)
        return (f"#box({inline})" if is_kept_whole else inline) + "#sym.wj;", words
    if not length:
        return f"$ {''.join(pieces)} $", words
    equations = ",".join(f"$display({'#operand;' if k else ''}{piece})$" for k, piece in enumerate(pieces))
    return f"#{'shrunk' if length > 1 else 'wrapped'}({equations});", words


def _escaped(text: str) -> str:
    return "".join(char if char in "0123456789" else f"\\u{{{{{ord(char):x}}}}}" for char in text)


def _lines(aligned: MathNode) -> list[str]:
    return ["&".join(map(_print, row.children)) for row in aligned.children]


def _in_fence(node: MathNode) -> str:
    """Typst stretches a bracket around a matrix, but not around broken lines."""
    if node.tag == "aligned":
        return f"mat(delim:#none,{';'.join(f'display({line})' for line in _lines(node))})"
    return "".join(map(_in_fence, node.children)) if node.tag == "mrow" else _print(node)


def _print(node: MathNode) -> str:
    """Prints no spaces between atoms: Typst would draw some of them."""
    parts = [_print(child) or _NOTHING for child in node.children]
    match node.tag:
        case "number" | "words":
            return f"{{{node.text}}}"
        case "mtext" | "name":
            return f"upright({string(node.text)})".replace("{", "{{").replace("}", "}}")
        case "upright" if node.text in "⊤/":
            return f'class("normal",{_escaped(node.text)})'
        case "upright":
            return f"upright({_escaped(node.text)})"
        case "mspace":
            return f"#h({node.text}em);"
        case "accent":
            return f"{'macron' if node.text == 'bar' else node.text}({parts[0]})"
        case "fenced":
            return f"lr({''.join(map(_in_fence, node.children))})"
        case "aligned":
            return "\\ ".join(_lines(node))
        case "munder" | "mover" if node.children[1].text in ("⏟", "⏞"):
            return f"{node.tag[1:]}brace({parts[0]})"
        case "mtable":
            return f"mat(delim:#none,align:#{node.text},{';'.join(parts)})"
        case "mtr":
            return ",".join(parts)
        case tag if tag in _CALLS:
            return _CALLS[tag].format(*parts)
    return _escaped(node.text) + "".join(map(_print, node.children))
