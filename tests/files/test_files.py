"""Files that people write or spoil by hand, files past the limits, and the snapshot format. No cluster is needed."""
import gzip
import io
import json
import resource
import tarfile
import zipfile
from pathlib import Path

import pytest
import yaml

from lab import small_cluster
from lab.plugin import report_of
from lab.small_cluster import ASK, assert_error, assert_right_answer, saved_items

HERE = Path(__file__).parent
LIST = {"apiVersion": "v1", "items": small_cluster.objects(), "kind": "List"}
JSON, YAML = json.dumps(LIST, indent=4).encode(), yaml.safe_dump(LIST).encode()

BY_HAND = b"""\
# Anchors, merge keys, numbers as quantities, no namespace, and a request that defaults to its limit.
---
---
kind: List
items:
- &node
  kind: Node
  metadata: {name: node-b}
  status: {capacity: {cpu: 2, memory: 4.294967296e+9, pods: 110}}
- <<: *node
  metadata: {name: node-a}
  spec: {unschedulable: no, taints: [{key: gpu, effect: NoSchedule}]}
- {apiVersion: longhorn.io/v1beta2, kind: Node, metadata: {name: not-a-node}, spec: {taints: 1}}
...
---
{kind: Pod, metadata: {name: db}, spec: {nodeName: node-b, containers: [{resources: {limits: {cpu: 1.5}}}]}}
---
kind: Pod
metadata: {name: api, labels: {version: 1.10}}
spec:
  containers:
  - resources: {requests: {cpu: 1}}
"""


def archive(kind):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as packed:
            packed.writestr("pods.json", JSON)
    else:
        with tarfile.open(fileobj=buffer, mode=kind) as packed:
            packed.addfile(tarfile.TarInfo("pods.json"))
    return buffer.getvalue()


@pytest.fixture
def ask(plugin, tmp_path):
    def run(content, *flags, **options):
        (tmp_path / "input").write_bytes(content)
        return plugin.run(*ASK, "--snapshot", tmp_path / "input", *flags, **options)
    return run


@pytest.mark.parametrize("content", [
    pytest.param(BY_HAND, id="by hand"),
    pytest.param(json.dumps(LIST["items"]).encode(), id="an array"),
    pytest.param(json.dumps([LIST]).encode(), id="jq --slurp"),
    pytest.param("\n".join(map(json.dumps, LIST["items"])).encode(), id="an object a line"),
    pytest.param(yaml.safe_dump_all(LIST["items"], default_flow_style=True, explicit_start=True).encode(), id="flow"),
    pytest.param(YAML.replace(b"\n", b"\r"), id="lone carriage returns"),
    pytest.param(b"# a note\n" + JSON, id="JSON with a comment"),
    pytest.param(gzip.compress(JSON[:999]) + gzip.compress(JSON[999:]), id="gzip in two members"),
])
def test_forms(ask, content):
    assert_right_answer(ask(content))


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_copies_the_newer_counts_wherever_it_stands(ask, order):
    copies = [small_cluster.pod("warehouse", "db", cpu, nodeName="node-b") for cpu in ("1500m", "100m")]
    for copy, version in zip(copies, ("100", "99")):
        copy["metadata"]["resourceVersion"] = version
    assert_right_answer(ask(json.dumps(LIST["items"] + copies[::order]).encode()))


def line_of(content, text):
    return "line {}".format(content[:content.index(text)].count(b"\n") + 1)


@pytest.mark.parametrize("content, mentions", [
    (b"", ["is empty"]),
    (b"# only this\n---\n", ["is empty"]),
    (b"just some words\n", ["plain text"]),
    (b"replicas: 3\n", ["no `kind`"]),
    (b"<!DOCTYPE html><html>", ["HTML"]),
    (b"Error from server (Forbidden): nodes is forbidden\n", ["message from kubectl"]),
    (bytes(range(256)), ["binary"]),
    (archive("w"), ["archive"]), (archive("w:gz"), ["archive"]), (archive("w:xz"), ["archive"]),
    (archive("zip"), ["archive"]),
    (JSON[:JSON.index(b"1500m")], ["cut short", line_of(JSON, b"1500m")]),
    (YAML[:YAML.index(b"nodeName: node-b")], ["cut short"]),
    (gzip.compress(JSON)[:-20], ["cut short"]),
    (JSON.replace(b'"1500m"', b'"1.5 cores"'), ["requests.cpu", "1.5 cores", line_of(JSON, b"1500m")]),
    (YAML.replace(b"1500m", b"1,5"), ["requests.cpu", line_of(YAML, b"1500m")]),
    (BY_HAND.replace(b"  - resources", b"    resources"), ["spec.containers", "a list", line_of(BY_HAND, b"  - res")]),
    (JSON.replace(b'"1500m"', b"'1500m'"), [line_of(JSON, b"1500m")]),
    (b"kind: Pod\nmetadata:\n  name: {{ .Values.name }}\n", ["template", "line 3"]),
    (b"kind: Pod\nmetadata: {}\n", ["metadata.name"]),
    (b"kind: Pod\nmetadata: *absent\n", ["line 2"]),
    (b"kind: Pod\nmetadata: &self {labels: *self}\n", ["alias"]),
    (YAML.replace(b"kind: Pod", b"kind: pod"), ["spelled Pod"]),
    (YAML.replace(b"kind: Pod", b"kind: Pod."), ['"Pod."', "ASCII letters"]),
    (b"```yaml\n" + YAML + b"```\n", ["remove the ```"]),
    (YAML.replace(b"name: ", "name:\u00a0".encode()), ["no-break space"]),
    ("kind: Pod\nspec:\n\u00a0 nodeName: a\n".encode(), ["no-break space", "line 3"]),
    (b"kind: Pod\nspec:\n\tnodeName: a\n", ["tabs"]),
    (b",\n", ["not valid YAML"]),
    (json.dumps({"whyPending": {"format": 4, "unread": {}}, **LIST}).encode(), ["format 4", "upgrade"]),
], ids=lambda value: value[0] if isinstance(value, list) else "")
def test_a_bad_file_is_named_with_the_place_and_a_command_that_makes_a_good_one(ask, content, mentions):
    assert_error(ask(content), "/input", "kubectl get", *mentions)


def test_a_folder_with_one_cut_file_is_refused(plugin, tmp_path):
    (tmp_path / "good").write_bytes(JSON)
    assert_right_answer(plugin.run(*ASK, "--snapshot", tmp_path))
    (tmp_path / "more.json").write_bytes(JSON[:500])
    assert_error(plugin.run(*ASK, "--snapshot", tmp_path), "more.json", "cut short")


def repeated(head, part, mebibytes):
    """As gzip, one member for each MiB."""
    return gzip.compress(head) + gzip.compress(part * (2**20 // len(part))) * mebibytes


POD = b'{"kind":"Pod","metadata":{"name":"a"},'
LAUGHS = "kind: Pod\na0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))


@pytest.mark.parametrize("name, content", {
    "nesting in JSON": lambda: POD + b'"x":' + b"[" * 100_000,
    "nesting in YAML": lambda: b"kind: Pod\nx: " + b"[" * 100_000 + b"]" * 100_000,
    "endless nesting in YAML": lambda: repeated(b"kind: Pod\nx: ", b"[", 4000),
    "aliases": LAUGHS.encode,
    "a string": lambda: repeated(POD + b'"x":"', b"a", 4000),
    "blanks": lambda: repeated(b'{"items":[', b" ", 4000),
    "empty lists": lambda: repeated(b"", b'{"items":[]}', 4000),
    "entries": lambda: POD + b'"spec":{"containers":[' + b"{}," * 1_000_000 + b"{}]}}",
    "memory": lambda: repeated(b'{"items":[', b'{"x":"' + b"a" * 100_000 + b'"},', 4000),
}.items(), ids=lambda value: value if isinstance(value, str) else "")
def test_input_past_a_limit_is_refused_within_2_gb(ask, name, content):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))

    assert_error(ask(content(), preexec_fn=cap), "the limit of")


def leaves(value, path=()):
    if value and isinstance(value, (dict, list)):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(member, (*path, key))
    else:
        yield path, json.dumps(value)


@pytest.mark.parametrize("name, kinds_held, kinds_known", [("format-1.json", 27, 27), ("format-2.json", 9, 38)])
def test_a_snapshot_in_an_earlier_format_opens_whole(plugin, tmp_path, name, kinds_held, kinds_known):
    """These files stay as their releases wrote them: users keep such files."""
    report_of(plugin.run("-A", "-o", "json", "--snapshot", HERE / name, "--save-snapshot", tmp_path / "s"))
    kept, written = (json.loads(path.read_text()) for path in (tmp_path / "s", HERE / name))
    assert set(leaves(written["items"])) - set(leaves(kept["items"])) == set()
    assert len({item["kind"] for item in kept["items"]}) >= kinds_held
    read, unread = set(kept["whyPending"]["read"]), set(written["whyPending"]["unread"])
    assert not read & unread and len(read | unread) >= kinds_known
    assert not read & {"Lease", "ControllerRevision", "ValidatingWebhookConfiguration"}
    assert (kept["whyPending"]["format"], kept["whyPending"]["observedAt"]) == (3, written["whyPending"]["observedAt"])


def test_format_3_has_read_only_the_kinds_that_it_lists(ask, tmp_path):
    snapshot = {**LIST, "whyPending": {"format": 3, "read": ["Node", "Pod", "KindOfALaterRelease"]}}
    assert_right_answer(ask(json.dumps(snapshot).encode(), "--save-snapshot", tmp_path / "s"))
    assert "Deployment" in json.loads((tmp_path / "s").read_text())["whyPending"]["unreadDetails"]


def test_the_time_of_a_dump_includes_heartbeats(ask, tmp_path):
    node = small_cluster.node("node-c", cpu="0")
    node["status"]["conditions"] = [{"type": "Ready", "status": "True", "lastHeartbeatTime": "2026-01-02T03:04:05Z"}]
    ask(json.dumps([*LIST["items"], node]).encode(), "--save-snapshot", tmp_path / "s")
    assert json.loads((tmp_path / "s").read_text())["whyPending"]["observedAt"] == "2026-01-02T03:04:05Z"


def test_devices_in_an_api_version_of_another_shape_count_as_unread(ask, tmp_path):
    old = {"apiVersion": "resource.k8s.io/v1beta1", "kind": "ResourceSlice", "metadata": {"name": "old"}}
    snapshot = {**LIST, "items": [*LIST["items"], old], "whyPending": {"format": 1}}
    assert_right_answer(ask(json.dumps(snapshot).encode(), "--save-snapshot", tmp_path / "s"))
    assert json.loads((tmp_path / "s").read_text())["whyPending"]["unreadDetails"]["ResourceSlice"] == {
        "cause": "not-served"}


def test_a_failed_save_leaves_the_old_file(ask, tmp_path):
    (old := tmp_path / "saved").write_text("old")
    result = ask(JSON, "--save-snapshot", old, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    assert_error(result, "cannot write")
    assert old.read_text() == "old" and sorted(path.name for path in tmp_path.iterdir()) == ["input", "saved"]
    assert_right_answer(ask(JSON, "--save-snapshot", old))
    assert len(saved_items(old)) == len(LIST["items"])


def test_a_manifest_takes_the_namespace_asked_about_and_must_hold_a_workload(plugin, tmp_path):
    (tmp_path / "cluster").write_text(json.dumps({**LIST, "whyPending": {"format": 1}}))
    words = ["-f", "-", "-n", "shop", "--snapshot", tmp_path / "cluster", "-o", "json"]
    pod = "kind: Pod\nmetadata: {name: new}\nspec: {containers: [{name: c, image: i, resources: {limits: {cpu: 1}}}]}\n"
    report = report_of(plugin.run(*words, input=pod))
    assert (report["pods"][0]["namespace"], report["pods"][0]["verdict"]) == ("shop", "unschedulable")
    assert_error(plugin.run(*words, input="kind: Secret\nmetadata: {name: s}\n"), "no Pod", "Secret")


def test_a_scheduler_configuration_must_be_one(ask):
    assert_error(ask(JSON, "--scheduler-config", "-", input="kind: ConfigMap\n"), "not a KubeSchedulerConfiguration")
