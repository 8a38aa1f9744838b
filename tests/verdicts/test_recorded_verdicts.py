"""Replays every cluster for which a real kube-scheduler's verdict was recorded."""
from pathlib import Path

import pytest

from lab.cases import differences, read_cases, replay

FILES = sorted(Path(__file__).parent.glob("*.jsonl.xz"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name.removesuffix(".jsonl.xz"))
def test_the_twin_reaches_the_recorded_verdicts(plugin, path, tmp_path):
    cases = read_cases(path)
    assert cases
    problems = [f"{case['name']}: {problem}"
                for case in cases for problem in differences(case, replay(plugin, case, tmp_path))]
    assert not problems, "\n".join(problems)
