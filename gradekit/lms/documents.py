"""The plain text of a web page or a Word file."""

import io
import re
import zipfile
from html.parser import HTMLParser

from gradekit.course.text import MB
from gradekit.course.workbooks import ZIP_ERRORS, unpacked
from gradekit.errors import InputError

MAX_DOCUMENT_BYTES = 20 * MB

_BREAKS = {"br", "p", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4", "h5", "h6", "w:p", "w:br", "w:cr"}
_HIDDEN = {"head", "script", "style", "w:del", "w:instrtext", "w:ppr"}
_RAISED = {"sup": ("^(", ")"), "sub": ("_", ""), "td": ("", " "), "w:tab": (" ", "")}
_WORD_RAISED = re.compile(r'(<w:vertAlign w:val="(sup|sub)\w+"/>(?:(?!</w:r>).){0,500}?)(<w:t\b[^<]*</w:t>)')


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden_by = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HIDDEN:
            self._hidden_by = self._hidden_by or tag
        elif tag in _BREAKS and (tag.endswith("br") or not "".join(self.pieces[-1:]).endswith("\n")):
            self.handle_data("\n")
        elif tag == "img":  # a formula from Canvas's editor
            self.handle_data(dict(attrs).get("data-equation-content") or "")
        else:
            self.handle_data(_RAISED.get(tag, ("", ""))[0])

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by:
            self._hidden_by = ""
        self.handle_data("\n" if tag in _BREAKS and not tag.endswith("br") else _RAISED.get(tag, ("", ""))[1])

    def handle_data(self, data: str) -> None:
        between_tags = data.isspace() and "\n" in data and "".join(self.pieces[-1:]).endswith("\n")
        if data and not self._hidden_by and not between_tags:
            self.pieces.append(data)


def html_text(page: str) -> str:
    parser = _Text()
    try:
        parser.feed(page)
        parser.close()
    except AssertionError:  # how the parser refuses a malformed declaration
        raise InputError("The web page is malformed.") from None
    return "".join(parser.pieces).strip("\n")


def docx_text(data: bytes) -> tuple[str, bool]:
    """The text, and whether there are also pictures or formulas, which only a person can read."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            body = archive.getinfo("word/document.xml")
            if body.file_size > MAX_DOCUMENT_BYTES:
                raise InputError(f"The document unpacks to more than {MAX_DOCUMENT_BYTES // MB} MB.")
            xml = unpacked(archive, body).decode(errors="replace")
    except (KeyError, *ZIP_ERRORS):
        raise InputError("This cannot be opened as a Word document.") from None
    runs = _WORD_RAISED.sub(r"\1<\2>\3</\2>", xml)
    # A formula's letters without its layout would read as another number: 1 over 2 as 12.
    plain = re.sub(r"<m:t\b[^<]*</m:t>", "▯", runs)
    return html_text(plain), plain != runs or "<w:drawing" in xml or "<w:pict" in xml
