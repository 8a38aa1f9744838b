"""YAML beside JSON, and our JSON reader beside two libraries."""
from __future__ import annotations

import json
import subprocess
import textwrap
from pathlib import Path

import yaml

from lab.plugin import Plugin

from . import objects
from .measure import Command, judge, measure, show


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def write_dumps(folder: Path, nodes: int) -> dict[str, Path]:
    """As `kubectl get -o json` and `-o yaml` lay them out, and as JSON without indentation."""
    paths = {name: folder / name for name in ("json", "yaml", "compact")}
    with paths["json"].open("w") as indented, paths["yaml"].open("w") as block, paths["compact"].open("w") as compact:
        block.write("apiVersion: v1\nitems:\n")
        for number, item in enumerate(objects.cluster(nodes)):
            before = ",\n" if number else '{"apiVersion": "v1", "items": [\n'
            indented.write(before + textwrap.indent(json.dumps(item, indent=4, sort_keys=True), " " * 8))
            compact.write(before + json.dumps(item, separators=(",", ":"), sort_keys=True))
            block.write(yaml.dump([item], Dumper=_Dumper))
        block.write("kind: List\n")
        for file in (indented, compact):
            file.write('], "kind": "List"}\n')
    return paths


def formats(plugin: Plugin, folder: Path, rounds: int) -> None:
    paths = write_dumps(folder, 1000)
    costs = measure({f"loading {name} ({path.stat().st_size / 1e6:.0f} MB)":
                     Command([plugin.path, "--snapshot", path, "-l", "app=none"])
                     for name, path in paths.items()}, rounds)
    print("Dumps of 1,000 nodes")
    show(costs)
    indented, block, compact = costs.values()
    judge("YAML over kubectl's JSON", block.cpu / indented.cpu, 5)
    judge("YAML over JSON without indentation", block.cpu / compact.cpu, 5)

    readers = {name: Command([plugin.path.parent / "json_readers", name, paths["json"]])
               for name in ("cursor", "simdjson", "nlohmann")}
    assert len({subprocess.check_output(each.words) for each in readers.values()}) == 1, "they did not do the same job"
    print("Visiting the fields that are read in kubectl's JSON, without building the model")
    show(measure(readers, rounds))
