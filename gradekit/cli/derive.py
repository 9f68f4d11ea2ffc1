"""`gradekit derive`: the derivations, shown or saved."""

from argparse import Namespace

from gradekit.cli.documents import show
from gradekit.jobs.derive import derive


def run(options: Namespace) -> None:
    show(derive(options.topic, language=options.language, notation=options.notation), options.out)
