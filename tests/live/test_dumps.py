"""Dumps that real kubectl wrote give the answer of the cluster that they are of."""
import gzip
import json
import re
import stat

import pytest
import yaml

from lab.fault_proxy import FaultProxy, Reply
from lab.oracle import load, read_scenario
from lab.plugin import ROOT, report_of
from lab.small_cluster import ASK, assert_error, assert_right_answer, saved_items

# A container's log that would free node-b if it were taken for data. It lacks a last line break.
LOG = json.dumps({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node-c"}}).encode() + b"\n\xff: [ {"


@pytest.fixture(scope="module")
def kubectl(small_plane):
    """Real kubectl, with a proxy in the place of the kubelets that would serve logs."""
    with FaultProxy(small_plane, lambda request: Reply(200, LOG) if request.path.endswith("/log") else None) as proxy:
        def run(words, *more):
            flags = ["--kubeconfig", proxy.kubeconfig({"token": "admin-token"})]
            result = small_plane.kubectl(*words.split(), *more, *flags, check=True, errors="surrogateescape")
            return result.stdout.encode(errors="surrogateescape")
        yield run


@pytest.fixture
def same_as_live(plugin, small_plane, tmp_path):
    """Checks the answer, and that every modelled field of every node and pod equals what the server sends."""
    assert_right_answer(plugin.ask(small_plane, *ASK, "--save-snapshot", tmp_path / "live"))

    def check(*sources, **options):
        flags = []
        for number, source in enumerate(sources):
            if isinstance(source, bytes):
                (tmp_path / f"dump{number}.txt").write_bytes(source)
                source = tmp_path / f"dump{number}.txt"
            flags += ["--snapshot", source]
        result = plugin.run(*ASK, *flags, "--save-snapshot", tmp_path / "read", **options)
        assert_right_answer(result)
        assert "partial-dump" not in result.stdout
        assert saved_items(tmp_path / "read", "Node", "Pod") == saved_items(tmp_path / "live", "Node", "Pod")
    return check


@pytest.mark.parametrize("words", [
    "get nodes,pods -A -o json", "get nodes,pods -A -o yaml --show-managed-fields", "get nodes,all,cm -A -o json",
    "cluster-info dump -A", "cluster-info dump -A -o yaml"])
def test_one_output(kubectl, same_as_live, words):
    same_as_live(kubectl(words))


@pytest.mark.parametrize("first, between, second", [
    ("json", b"", "json"), ("yaml", b"", "yaml"), ("yaml", b"---\n", "yaml"), ("json", b"", "yaml"),
    ("yaml", b"", "json"), ("json", b"---\n", "json"), ("json", b"\xef\xbb\xbf", "json")])
def test_outputs_appended_with_a_duplicate(kubectl, same_as_live, first, between, second):
    same_as_live(between.join([kubectl(f"get nodes -o {first}"), kubectl(f"get pod api -n shop -o {second}"),
                               kubectl(f"get pods -A -o {second}")]))


def test_several_files_standard_input_and_gzip(kubectl, same_as_live):
    same_as_live(gzip.compress(kubectl("get nodes -o yaml")), "-", input=kubectl("get --raw /api/v1/pods").decode())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("form", ["json", "yaml"])
def test_as_windows_saves_it(kubectl, same_as_live, form, encoding):
    same_as_live(kubectl(f"get nodes,pods -A -o {form}").decode().replace("\n", "\r\n").encode(encoding))


@pytest.mark.parametrize("form", ["json", "yaml"])
def test_a_cluster_info_folder(kubectl, same_as_live, tmp_path, form):
    kubectl(f"cluster-info dump -A -o {form} --output-directory", tmp_path / "dump")
    same_as_live(tmp_path / "dump")


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text((yaml.safe_dump if name.endswith(".yaml") else json.dumps)(content))
    return root


def must_gather(plane, root, namespaces):
    files = {f"cluster-scoped-resources/core/nodes/{node['metadata']['name']}.yaml": node
             for node in plane.items("Node")}
    for name in namespaces:
        files[f"namespaces/{name}/{name}.yaml"] = plane.get("Namespace", name)
        files[f"namespaces/{name}/core/pods.yaml"] = plane.request("GET", f"api/v1/namespaces/{name}/pods")
        for pod in plane.items("Pod", name):
            files["namespaces/{0}/pods/{1}/{1}.yaml".format(name, pod["metadata"]["name"])] = pod
            files[f"namespaces/{name}/pods/{pod['metadata']['name']}/main/logs/current.log"] = {"kind": "Node"}
    return write(root / "image-sha256-0", {**files, "timestamp": "now"}).parent


def support_bundle(plane, root, namespaces):
    files = {f"cluster-resources/{kind}.json": plane.request("GET", f"api/v1/{kind}")
             for kind in ("nodes", "namespaces")}
    for name in namespaces:
        files[f"cluster-resources/pods/{name}.json"] = plane.request("GET", f"api/v1/namespaces/{name}/pods")
    return write(root, {**files, "cluster-resources/pvs-errors.json": ["forbidden"], "analysis.json": [{"name": "x"}],
                        "cluster-resources/resources.json": [plane.request("GET", "api/v1")],
                        "version.yaml": {"apiVersion": "troubleshoot.sh/v1beta2", "kind": "SupportBundle"}})


@pytest.mark.parametrize("layout", [must_gather, support_bundle])
def test_a_bundle(small_plane, same_as_live, tmp_path, layout):
    same_as_live(layout(small_plane, tmp_path / "b", [ns["metadata"]["name"] for ns in small_plane.items("Namespace")]))


@pytest.mark.parametrize("form", ["stream", "folder", "must-gather", "support bundle", "first page", "one namespace"])
def test_a_dump_that_lacks_the_pod_that_fills_the_node_is_called_partial(plugin, small_plane, kubectl, tmp_path, form):
    path = tmp_path / "dump"
    {"stream": lambda: path.write_bytes(kubectl("cluster-info dump -n shop")),
     "folder": lambda: kubectl("cluster-info dump -n shop --output-directory", path),
     "must-gather": lambda: must_gather(small_plane, path, ["shop"]),
     "support bundle": lambda: support_bundle(small_plane, path, ["shop"]),
     "first page": lambda: path.write_bytes(kubectl("get nodes -o json") + kubectl("get --raw /api/v1/pods?limit=2")),
     "one namespace": lambda: path.write_bytes(kubectl("get nodes,pods -n shop -o json"))}[form]()
    report = report_of(plugin.run(*ASK, "--snapshot", path))
    assert "partial-dump" in [warning["code"] for warning in report["warnings"]]
    if form != "one namespace":  # Which a cluster with pods in only one looks like, too.
        assert report["pods"][0]["verdict"] == "unknown"


@pytest.mark.parametrize("words, mention", [("get pods -A", "table"), ("describe nodes", "kubectl describe"),
                                            ("get roles -A -o json", "no node or pod")])
def test_other_output_of_kubectl_is_named(plugin, kubectl, words, mention):
    assert_error(plugin.run("--snapshot", "-", input=kubectl(words).decode()), "standard input", mention, "kubectl get")


def test_a_saved_snapshot_is_private_and_replays_to_the_same_report(plugin, small_plane, tmp_path):
    (path := tmp_path / "saved.json").write_text("old")
    live = plugin.ask(small_plane, *ASK, "--save-snapshot", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and list(tmp_path.iterdir()) == [path]
    assert "hunter2" not in path.read_text() and "viewer-token" not in path.read_text()
    without_context = json.loads(live.stdout.replace(" --context lab", ""))
    assert {**report_of(plugin.run(*ASK, "--snapshot", path)), "context": "lab"} == without_context


@pytest.mark.parametrize("scenario", sorted((ROOT / "tests" / "reports").glob("*.yaml")), ids=lambda path: path.stem)
def test_reading_only_what_is_needed_changes_no_answer(plugin, plane, tmp_path, scenario):
    pod = plane.create(load(plane, read_scenario(scenario)))["metadata"]
    plane.settle()
    words = [pod["name"], "-n", pod["namespace"]]
    needed, everything = (plugin.ask_report(plane, *words, *more)["pods"][0]
                          for more in ([], ["--save-snapshot", tmp_path / "all"]))

    def timeless(report):  # A command may stamp an object with the time of the answer.
        return re.sub(r"retry=\d+", "retry", json.dumps([report[part] for part in ("verdict", "nodes", "fixes")]))

    assert timeless(needed) == timeless(everything)
