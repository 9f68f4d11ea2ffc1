"""The XML of a Canvas quiz package, in the shapes that Canvas's own export has."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gradekit.lms.export.quiz import XML_HEAD, xml_text
from gradekit.marking.ranges import Range
from gradekit.maths.numbers import Rational, exact_text

_MANIFEST = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
_QUIZ = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
_META = "http://canvas.instructure.com/xsd/cccv1p0"
_META_TYPE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


class Answer(NamedTuple):
    kind: str
    response: str
    right: list[str]  # conditions, each of which earns all the points


def numerical(span: Range) -> Answer:
    box = _tag("render_fib", _tag("response_label", ident="answer1"), fibtype="Decimal")
    bounds = _compared("vargte", exact_text(span.low)) + _compared("varlte", exact_text(span.high))
    return Answer("numerical_question", _tag("response_str", box, ident="response1", rcardinality="Single"), [bounds])


def choice(ident: str, options: Sequence[str], right: Collection[int]) -> Answer:
    """`right` counts from 1."""
    labels = [_tag("response_label", _html(html), ident=f"{ident}-{at}") for at, html in enumerate(options, 1)]
    response = _tag("response_lid", _tag("render_choice", *labels), ident="response1", rcardinality="Single")
    return Answer("multiple_choice_question", response, [_compared("varequal", f"{ident}-{at}") for at in right])


def item(ident: str, title: str, points: Rational, text: str, answer: Answer, solution: str) -> str:
    facts = {"question_type": answer.kind, "points_possible": exact_text(points)}
    fields = [_tag("qtimetadatafield", _tag("fieldlabel", k), _tag("fieldentry", v)) for k, v in facts.items()]
    score = _tag("decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")
    shown = _condition(_tag("other"), _tag("displayfeedback", feedbacktype="Response", linkrefid="general_fb"), "Yes")
    earned = [_condition(one, _tag("setvar", "100", action="Set", varname="SCORE"), "No") for one in answer.right]
    return _tag(
        "item",
        _tag("itemmetadata", _tag("qtimetadata", *fields)),
        _tag("presentation", _html(text), answer.response),
        _tag("resprocessing", _tag("outcomes", score), shown, *earned),
        _tag("itemfeedback", _tag("flow_mat", _html(solution)), ident="general_fb"),
        ident=ident,
        title=title,
    )


def group(ident: str, title: str, points: Rational, items: Sequence[str]) -> str:
    each = _tag("selection_extension", _tag("points_per_item", exact_text(points)))
    drawn = _tag("selection_ordering", _tag("selection", _tag("selection_number", "1"), each))
    return _tag("section", drawn, "\n".join(items), ident=ident, title=title)


def package(ident: str, title: str, points: Rational, groups: list[str], plots: list[str]) -> list[tuple[str, bytes]]:
    """The zip's files, apart from the plots."""
    quiz_path, meta_path = f"{ident}/{ident}.xml", f"{ident}/assessment_meta.xml"
    assessment = _tag("assessment", _tag("section", *groups, ident="root_section"), ident=ident, title=title)
    settings = {
        "title": xml_text(title),
        "description": "",
        "quiz_type": "assignment",
        "points_possible": exact_text(points),
        "allowed_attempts": "1",
        "scoring_policy": "keep_highest",
    }
    files = {
        "imsmanifest.xml": _manifest(ident, quiz_path, meta_path, plots),
        quiz_path: _tag("questestinterop", assessment, xmlns=_QUIZ),
        meta_path: _tag("quiz", *(_tag(*setting) for setting in settings.items()), identifier=ident, xmlns=_META),
    }
    return [(path, (XML_HEAD + xml).encode()) for path, xml in files.items()]


def _manifest(ident: str, quiz: str, meta: str, plots: list[str]) -> str:
    def resource(name: str, kind: str, path: str, *more: str) -> str:
        return _tag("resource", _tag("file", href=path), *more, identifier=name, type=kind, href=path)

    resources = [
        resource(ident, "imsqti_xmlv1p2", quiz, _tag("dependency", identifierref=f"{ident}-meta")),
        resource(f"{ident}-meta", _META_TYPE, meta),
        *(resource(f"{ident}-plot-{number}", "webcontent", path) for number, path in enumerate(plots, 1)),
    ]
    metadata = _tag("metadata", _tag("schema", "IMS Content"), _tag("schemaversion", "1.1.3"))
    body = metadata, _tag("organizations"), _tag("resources", *resources)
    return _tag("manifest", *body, identifier=f"{ident}-manifest", xmlns=_MANIFEST)


def _condition(test: str, action: str, goes_on: str) -> str:
    return _tag("respcondition", _tag("conditionvar", test), action, **{"continue": goes_on})


def _compared(how: str, value: str) -> str:
    return _tag(how, value, respident="response1")


def _html(html: str) -> str:
    return _tag("material", _tag("mattext", xml_text(html), texttype="text/html"))


def _tag(name: str, /, *xml: str, **attributes: str) -> str:
    listed = "".join(f' {key}="{xml_text(value)}"' for key, value in attributes.items())
    return f"<{name}{listed}>{''.join(xml)}</{name}>"
