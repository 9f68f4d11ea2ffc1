"""A document shown in the terminal, or saved where --out says."""

from pathlib import Path
from shutil import get_terminal_size

from gradekit.cli.messages import tell
from gradekit.render.content import Document
from gradekit.render.output import write
from gradekit.render.terminal import WIDTH, terminal_text


def show(document: Document, out: Path | None) -> None:
    if out:
        write(document, out)
        tell(f"Wrote {out}")
    else:
        print(terminal_text(document, min(WIDTH, get_terminal_size((WIDTH, 0)).columns)), end="")
