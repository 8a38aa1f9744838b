"""Loads seeded random clusters into real control planes, and compares the scheduler's verdicts with the plugin's."""
from __future__ import annotations

import argparse
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable

from .api import Object
from .cases import differences, replay, write_cases
from .control_plane import ControlPlane
from .generator import THEMES, random_scenario
from .oracle import Oracle
from .plugin import Plugin
from .programs import RELEASES

PODS_PER_CLUSTER = 10


@dataclass
class Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    agreements: list[Object] = field(default_factory=list)
    disagreements: list[tuple[Object, list[str]]] = field(default_factory=list)
    asked_again: int = 0

    def __str__(self) -> str:
        total = sum(self.outcomes.values())
        outcomes = ", ".join(f"{count} {outcome}" for outcome, count in self.outcomes.most_common())
        lines = [f"{case['name']}: " + "\n  ".join(problems) for case, problems in self.disagreements]
        return "\n".join([*lines, f"{total - len(self.disagreements)} of {total} verdicts agree ({outcomes}); "
                                  f"{self.asked_again} were put to a fresh scheduler a second time"])


def compare(plugin: Plugin, plane: ControlPlane, seeds: Iterable[int], tally: Tally,
            themes: Iterable[str] | None = None) -> None:
    """Adds PODS_PER_CLUSTER cases for each seed to `tally`. Takes over `plane`, its scheduler included."""
    with tempfile.TemporaryDirectory() as scratch:
        for seed in seeds:
            scenario = random_scenario(seed, plane.minor, PODS_PER_CLUSTER, themes)
            oracle = Oracle(plane, scenario.objects)
            for index, target in enumerate(scenario.targets):
                name = f"{plane.minor}-seed-{seed}-pod-{index}"
                case = oracle.ask(name, target)
                if problems := differences(case, replay(plugin, case, Path(scratch))):
                    # The scheduler's caches may have lagged behind the previous pod's removal. A new one's cannot.
                    tally.asked_again += 1
                    oracle = Oracle(plane, scenario.objects)
                    case = oracle.ask(name, target)
                    problems = differences(case, replay(plugin, case, Path(scratch)))
                tally.outcomes[case["verdict"]["outcome"]] += 1
                if problems:
                    tally.disagreements.append((case, problems))
                else:
                    tally.agreements.append(case)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev differential", description=__doc__)
    parser.add_argument("--cases", type=int, default=2000, help="how many, over all releases (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=int(time.time()), help="the first seed (default: the clock)")
    parser.add_argument("--release", action="append", choices=RELEASES, help="may repeat (default: all)")
    parser.add_argument("--theme", action="append", choices=THEMES, help="may repeat (default: a random mix)")
    parser.add_argument("--out", type=Path, default=Path("build/disagreements.jsonl.xz"),
                        help="takes the cases that disagree, in the format of tests/verdicts (default: %(default)s)")
    parser.add_argument("--keep", type=Path, help="takes the cases that agree, in the same format")
    args = parser.parse_args()
    releases = args.release or list(RELEASES)
    clusters = -(-args.cases // (PODS_PER_CLUSTER * len(releases)))
    plugin, tally = Plugin(), Tally()
    for minor in releases:
        print(f"{RELEASES[minor]}: {clusters} clusters from seed {args.seed}", file=sys.stderr)
        with ControlPlane(minor, scheduler=False) as plane:
            compare(plugin, plane, range(args.seed, args.seed + clusters), tally, args.theme)
        if tally.disagreements:
            write_cases(args.out, (case for case, _ in tally.disagreements))
    if args.keep:
        write_cases(args.keep, tally.agreements)
    print(tally)
    return int(bool(tally.disagreements))


if __name__ == "__main__":
    sys.exit(main())
