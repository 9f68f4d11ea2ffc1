"""An exported page for 300 students: its size, and how long its verdicts take in Chromium. Needs Linux.

    python -m benchmarks.page [--runtime DIR] [--pause SECONDS] [EXERCISE...]

Beside the clock, it gives the processor time of the page's thread and its worker's, which other work leaves alone.
"""

import argparse
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median, quantiles
from time import perf_counter

from playwright.sync_api import sync_playwright

import gradekit
from benchmarks.parity import QUIET, simulated
from gradekit.course.record import Record

AIM = 100  # ms for a later verdict
USUAL = ["fit-line", "mean-point", "goodness-of-fit", "inference", "matrix-form"]
ENTER = """async ([part, text]) => {
    const box = byId(`box-${part}`);
    fill(box, text);
    await check(box);
}"""


class Clocks:
    def __init__(self, browser):
        self.session = browser.new_browser_cdp_session()

    def read(self):
        """Seconds by the clock, and of processor time."""
        busy = 0
        for process in self.session.send("SystemInfo.getProcessInfo")["processInfo"]:
            for thread in Path(f"/proc/{process['id']}/task").glob("*") if process["type"] == "renderer" else ():
                with suppress(FileNotFoundError, ProcessLookupError):  # the thread has ended
                    if thread.name == str(process["id"]) or "DedicatedWorker" in (thread / "comm").read_text():
                        busy += int((thread / "schedstat").read_text().split()[0])
        return perf_counter(), busy / 1e9

    def since(self, start):
        return [now - then for now, then in zip(self.read(), start, strict=True)]


def visit(browser, address, typed, pause):
    """The cost of the first verdict, from opening the file, and of each later one."""
    with browser.new_context(offline=True) as context:
        page, clocks, (first, *others) = context.new_page(), Clocks(browser), typed.items()
        start = clocks.read()
        page.goto(address)
        page.wait_for_selector(".box")
        page.evaluate(ENTER, first)
        opening, later = clocks.since(start), []
        page.wait_for_timeout(3000)  # far less than working out the next answer takes
        for answer in others:
            page.wait_for_timeout(1000 * pause)
            start = clocks.read()
            page.evaluate(ENTER, answer)
            later.append((*clocks.since(start), answer[0]))
        return opening, later


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("exercises", nargs="*", default=USUAL)
    parser.add_argument("--runtime", type=Path)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--visits", type=int, default=5)
    parser.add_argument(
        "--pause", type=float, default=1, help="seconds between answers, in which the marker works ahead"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as aside, sync_playwright() as playwright:
        folder, random, openings, later = Path(aside), Random(1), [], []
        text = 'seed = "page"\n' + "".join(f'[[exercise]]\nuse = "{name}"\n' for name in options.exercises)
        (folder / "hw.toml").write_text(text)
        issued = gradekit.generate(folder / "hw.toml", folder / "hw", count=options.students, formats=())
        file = gradekit.export(folder / "hw", "page", folder / "page.html", runtime=options.runtime).file
        print(f"{options.students} students, {len(issued.assignment.parts)} parts: {file.stat().st_size / 1e6:.1f} MB")
        for issue in issued.issues[: options.visits]:
            with Record(folder / "hw") as record:
                typed = simulated(issued.assignment, record.variant(issue.code), random)
            with playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET) as browser:
                opening, checks = visit(browser, f"{file.as_uri()}#{issue.code}", typed, options.pause)
            openings.append(opening)
            later += checks
    for at, clock in enumerate(["clock", "processor"]):
        first, times = median(one[at] for one in openings), [1000 * one[at] for one in later]
        spread = f"median {median(times):.0f} ms, 90% within {quantiles(times, n=10)[-1]:.0f}, slowest {max(times):.0f}"
        late = sum(one > AIM for one in times)
        print(f"{clock}: first verdict {first:.2f} s; {len(times)} later ones: {spread}; {late} over {AIM} ms")
    print(
        "slowest:", ", ".join(f"{part} {1000 * cpu:.0f}" for _, cpu, part in sorted(later, key=lambda one: -one[1])[:8])
    )


if __name__ == "__main__":
    main()
