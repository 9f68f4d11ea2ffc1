"""`gradekit serve`: the web pages, and how to reach them."""

import sys
from argparse import Namespace
from contextlib import ExitStack, closing, suppress
from ipaddress import ip_address

from gradekit.course.layout import STUDENTS
from gradekit.errors import InputError
from gradekit.web.app import create_app
from gradekit.web.classroom import Classroom
from gradekit.web.server import listen, server_for

_TURN = 0.001  # seconds that a busy thread runs before another gets a turn


def run(options: Namespace) -> None:
    if options.feedback and not options.dir:
        raise InputError("--feedback shows a class its marks.", fix="Name its folder: gradekit serve DIR --feedback")
    with ExitStack() as stack:
        room = stack.enter_context(closing(Classroom(options.dir, feedback=options.feedback))) if options.dir else None
        listener = stack.enter_context(listen(options.host, options.port))
        host, port = listener.getsockname()[:2]
        print(_url(host, port), flush=True)
        print(*_advice(options, host), "Press Ctrl+C to stop.", sep="\n", file=sys.stderr)
        sys.setswitchinterval(_TURN)
        with suppress(KeyboardInterrupt):
            server_for(create_app(room)).run([listener])


def _url(host: str, port: int) -> str:
    if ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _advice(options: Namespace, host: str) -> list[str]:
    lines = ["Open that address to practise."]
    if options.dir:
        students = options.dir / STUDENTS
        lines.append(f"A student's own page is that address followed by their link in {students}.")
        lines.append("Submission is closed, and marks are shown." if options.feedback else "Submission is open.")
    if ip_address(host).is_loopback:
        return [*lines, "Only this computer can connect. For a class, see docs/serving.md."]
    return [*lines, "Others connect by this computer's name. Nothing is encrypted: for HTTPS, see docs/serving.md."]
