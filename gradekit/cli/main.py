"""The commands and their arguments. Each runs from its own module, imported only when it is called."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from gradekit.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 done; 1 done, but some submission was not marked; 2 bad input, and nothing changed."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser = _parser()
    options: Namespace = parser.parse_args(arguments)
    if not options.command:
        parser.print_help()
        return 2
    try:
        return import_module(f"gradekit.cli.{options.command}").run(options) or 0
    except InputError as error:
        print(f"gradekit: {error}", file=sys.stderr)
    except BrokenPipeError:
        return 1
    except OSError as error:
        problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        print(f"gradekit: {problem}. Put that right and run the command again.", file=sys.stderr)
    except KeyboardInterrupt:
        print("gradekit: stopped. Run the command again to finish.", file=sys.stderr)
        return 130
    return 2


def _parser() -> ArgumentParser:
    parser = ArgumentParser("gradekit", description="Personal least-squares homework, marked as a good teacher would.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    new = command("new", "Write a starter assignment.")
    new.add_argument("file", metavar="FILE", type=Path)

    listing = command("list", "Show the exercises, or one exercise's parts and options.")
    listing.add_argument("exercise", metavar="EXERCISE", nargs="?")

    verify = command("verify", "Try an assignment on simulated students before it goes out.")
    verify.add_argument("assignment", metavar="ASSIGNMENT", type=Path)
    verify.add_argument("--count", metavar="N", type=int, default=200, help="variants to try (default: 200)")

    check = command("check", "Check your own answers, against the sheet.json beside them.")
    check.add_argument("answers", metavar="ANSWERS", type=Path)
    check.add_argument("--json", action="store_true", help="print one line of JSON")
    return parser
