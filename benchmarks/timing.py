"""What a call or a whole process costs. Needs Linux or macOS."""

import os
import subprocess
import sys
from dataclasses import dataclass
from time import perf_counter, process_time

GRADEKIT = (sys.executable, "-m", "gradekit")


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # the process's own and its children's
    megabytes: float  # the peak of the largest of them


def run(*command, cwd=None) -> Cost:
    start = perf_counter()
    with subprocess.Popen([*map(str, command)], cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed:\n{errors.decode()[-2000:]}")
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Cost(perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def quickest(*command, times=5) -> float:
    return min(run(*command).wall for _ in range(times))


def cpu_for_each_further(command_for, few, many, times=3) -> float:
    """Start-up cancels between a run on `few` items and one on `many`."""
    small, large = (min(run(*command_for(count)).cpu for _ in range(times)) for count in (few, many))
    return (large - small) / (many - few)


def cpu_for_each(call, items) -> float:
    """The first item warms the call up and is not counted."""
    first, *others = items
    call(first)
    start = process_time()
    for item in others:
        call(item)
    return (process_time() - start) / len(others)
