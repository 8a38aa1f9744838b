"""Runs commands and takes their wall time, processor time and peak memory."""
from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple, Sequence

STUCK, EITHER = (1,), (0, 1)


class Command(NamedTuple):
    words: Sequence[str | Path]
    statuses: tuple[int, ...] = (0,)  # Any other means that it did not do the work being measured.


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def _once(command: Command) -> Cost:
    # A child's peak memory starts at its parent's, so the small GNU time stands between us and it.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        process = subprocess.Popen(["time", "-q", "-f", "%M", "-o", peak.name, *command.words],
                                   stdout=subprocess.DEVNULL, env={"PATH": os.environ["PATH"]})
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in command.statuses:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return Cost(wall, usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024 / 1e6)


def measure(commands: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """The median cost of each. They take turns, so that a change in the machine's load falls on all alike."""
    runs = [{name: _once(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: Cost._make(statistics.median(column) for column in zip(*(run[name] for run in runs)))
            for name in commands}


def show(costs: dict[str, Cost]) -> None:
    for name, cost in costs.items():
        print(f"  {name:<52}{cost.wall:7.2f} s wall{cost.cpu:7.2f} s cpu{cost.megabytes:6.0f} MB", flush=True)


def judge(what: str, figure: float, target: float) -> None:
    print(f"{what:<62}{figure:8.2f}   at most {target:<5g}{'' if figure <= target else 'MISSED'}", flush=True)
