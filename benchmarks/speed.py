"""gradekit beside its peers, in one run.

python -m benchmarks.speed [--large]
"""

from argparse import ArgumentParser
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import gradekit
from benchmarks import peers
from benchmarks.inputs import formula_pairs, simulated_answers, write_class_table, write_data
from benchmarks.timing import GRADEKIT, cpu_for_each, cpu_for_each_further, quickest, run
from gradekit.course.record import Record


def report(work, ours, peer, target):
    name, theirs = peer or ("not installed", 0)
    ratio = f"{theirs * 1000:.4g} ms | {theirs / ours:.1f}x" if peer else " | "
    print(f"| {work} | {ours * 1000:.3g} ms | {name} | {ratio} | {target}x |", flush=True)


def assignment_file(scratch, name, *lines):
    path = scratch / f"{name}.toml"
    path.write_text("\n".join(["[[exercise]]", 'use = "fit-line"', *lines]))
    return path


def variants(scratch):
    question, fresh = assignment_file(scratch, "one", 'ask = ["prediction"]'), (scratch / str(at) for at in count())

    def issue(kind):
        options = ("--format", kind, "--solutions")
        return lambda n: (*GRADEKIT, "generate", question, "--count", n, "--out", next(fresh), *options)

    def export(n):
        return (*GRADEKIT, "export", question, "--to", "moodle", "--count", n, "--out", scratch / "quiz.xml")

    # Both sizes of PDF job use the process pool and neither of the others does, so start-up cancels.
    for work, kind, command, sizes in (
        ("A sheet and its solution, PDF", "pdf", issue("pdf"), (200, 450)),
        ("The same, HTML", "html", issue("html"), (10, 410)),
        ("The same, Moodle XML", "moodle", export, (10, 410)),
    ):
        report(work, cpu_for_each_further(command, *sizes), peers.variant(kind, scratch), 10)


def comparing():
    pairs = list(formula_pairs(400))
    report("Comparing a formula", cpu_for_each(lambda pair: gradekit.compare(*pair), pairs), peers.comparing(pairs), 10)


def graded_class(scratch, students):
    """The folder, how many answers were marked, and the cost of marking them."""
    folder, table = scratch / f"class{students}", scratch / f"class{students}.csv"
    run(
        *GRADEKIT, "generate", assignment_file(scratch, "all"), "--count", students, "--out", folder, "--format", "none"
    )
    answers = write_class_table(folder, table)
    return folder, answers, run(*GRADEKIT, "grade", folder, table, "--no-feedback")


def marking(scratch):
    folder, answers, cost = graded_class(scratch, 1000)
    with Record(folder) as record:
        assignment, issues = record.assignment(), record.issues()[:25]
        sheets = [record.variant(issue.code) for issue in issues]
    typed = [simulated_answers(assignment, variant, Random(at)) for at, variant in enumerate(sheets)]
    keys = [gradekit.key(assignment, variant) for variant in sheets]
    pairs = [(one[part], key[part]) for one, key in zip(typed, keys, strict=True) for part in one]
    report("`grade`, an answer", cost.cpu / answers, peers.marking(pairs), 10)
    file = folder / "handouts" / issues[1].folder / "answers.txt"  # this student makes a mistake
    file.write_text("".join(f"{part}: {text}\n" for part, text in typed[1].items()), encoding="utf-8")
    report("`check`, from a cold start", quickest(*GRADEKIT, "check", file, times=9), peers.starting(), 2)
    return cost


def solving(scratch):
    data = write_data(scratch / "data.csv", 100_000)
    report("`solve`, 100,000 rows", quickest(*GRADEKIT, "solve", data, times=3), peers.solving(data), 1)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also mark 100,000 students, which takes ten minutes")
    options = parser.parse_args()
    print("| Work | gradekit | Peer | Its cost | Ratio | Target |\n|---|---|---|---|---|---|")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        variants(scratch)
        comparing()
        costs = {1000: marking(scratch)}
        solving(scratch)
        if options.large:
            costs[100_000] = graded_class(scratch, 100_000)[2]
    for students, cost in costs.items():
        each = cost.cpu / students * 1000
        print(f"\n{students:,} students: {cost.wall:.1f} s, {each:.2f} ms of CPU each, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
