"""The protobuf numbers in the field lists, checked against what a real server sends as JSON."""
import json

from lab.control_plane import ControlPlane
from lab.oracle import read_scenario
from lab.plugin import ROOT, report_of
from lab.small_cluster import saved_items

EVERY_FIELD = ROOT / "tests" / "files" / "every_field.yaml"


def paths(value, prefix=""):
    """The dotted path of every value that is set."""
    if isinstance(value, dict):
        return {prefix}.union(*(paths(member, f"{prefix}.{key}") for key, member in value.items()))
    return set().union(*(paths(element, prefix) for element in value)) if isinstance(value, list) else {prefix}


def test_protobuf_and_json_decode_to_equal_values(plugin, kubernetes, tmp_path):
    gates = "--feature-gates=ContainerRestartRules=true,ImageVolume=true"
    with ControlPlane(scheduler=False, api_flags=[gates]) as plane:
        plane.load(read_scenario(EVERY_FIELD))
        (tmp_path / "dump").write_text(json.dumps({"kind": "List", "items": plane.dump(events=True)}))
        report_of(plugin.ask(plane, "-o", "json", "--save-snapshot", tmp_path / "protobuf"))
    for source, name in ((tmp_path / "dump", "json"), (EVERY_FIELD, "written")):
        report_of(plugin.run("--snapshot", source, "-o", "json", "--save-snapshot", tmp_path / name))
    protobuf, from_json, written = (saved_items(tmp_path / name, "Node", "Pod", "Event")
                                    for name in ("protobuf", "json", "written"))
    assert protobuf == from_json
    assert paths(protobuf) >= paths(written), "the server dropped a field, which so went unchecked"
