"""What release 0.1.0 offered keeps working. released/ holds a snapshot that it saved, its flags, and the exit status
and the fields of its reports on that snapshot."""
from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Iterator

import pytest

from lab.plugin import Plugin, report_of

RELEASED = Path(__file__).parent / "released"
SNAPSHOT = ["--snapshot", str(RELEASED / "snapshot.json")]
INTERFACE = json.loads((RELEASED / "interface.json").read_text())


def fields_of(value: Any, path: str = "") -> Iterator[str]:
    """Each path to a value that is not null, with the value's type."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields_of(member, f"{path}.{key}")
    elif isinstance(value, list):
        for element in value:
            yield from fields_of(element, f"{path}[]")
    elif value is not None:
        yield f"{path}: {type(value).__name__}"


@pytest.mark.parametrize("flag", INTERFACE["flags"])
def test_a_released_flag_is_taken(plugin: Plugin, flag: str) -> None:
    result = plugin.run(*flag.split(), "--version")
    assert (result.returncode, result.stderr) == (0, "")
    assert "kubectl why-pending" in result.stdout


@pytest.mark.parametrize("question", INTERFACE["answers"])
def test_a_released_answer_keeps_its_status_and_fields(plugin: Plugin, question: str) -> None:
    result = plugin.run(*question.split(), *SNAPSHOT, "-o", "json")
    released = INTERFACE["answers"][question]
    assert result.returncode == released["exit"], result.stderr
    assert set(released["fields"]) - set(fields_of(report_of(result))) == set()


def test_a_released_snapshot_opens_whole(plugin: Plugin, tmp_path: Path) -> None:
    def lacks(saved: Any, released: Any) -> bool:
        if isinstance(released, dict):
            return any(key not in saved or lacks(saved[key], member) for key, member in released.items())
        if isinstance(released, list):
            return len(saved) != len(released) or any(map(lacks, saved, released))
        return saved != released

    result = plugin.run("-A", *SNAPSHOT, "--save-snapshot", tmp_path / "again.json")
    assert result.stderr == ""
    again, released = (json.loads(path.read_text()) for path in (tmp_path / "again.json", RELEASED / "snapshot.json"))
    assert not lacks(again["items"], released["items"])
