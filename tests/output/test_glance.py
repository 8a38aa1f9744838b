"""The answer at a glance: what the table shows, what the opening lines explain, and how large it all gets."""
import re

from lab.build import ZONE, apart, deployment, node, owned_by, pod, pod_spec, running, taint, workload

POOL = "cloud.google.com/gke-nodepool"


def words(result):
    return " ".join(result.stdout.split())


def table(result):
    return [re.split(r"  +", re.sub(r"(ok|NO) +(?=\d)", r"\1 ", line)) for line in result.stdout.split("\n\n")[1].splitlines()]


def assert_fits_a_screen(result):
    lines = result.stdout.splitlines()
    assert 0 < len(lines) <= 60 and max(map(len, lines)) <= 400


def test_near_nodes_have_rows_and_other_pools_one_each(ask):
    objects = [node(f"w{i}.corp.example", zone="ab"[i], labels={POOL: "web"}) for i in range(2)]
    objects += [node(f"d{i}.corp.example", "8", "abc"[i % 3], {POOL: "db"}, taints=[taint("db")]) for i in range(12)]
    objects += [pod("x", pod_spec("3"), on="w0.corp.example"), pod("y", pod_spec("2500m"), on="w1.corp.example"),
                pod("p", pod_spec("2"))]
    result = ask.text(objects, "p")
    assert [row[:4] for row in table(result)] == [
        ["NODE", "ZONE", "TAINTS", "CPU FREE"], ["w1", "b", "ok", "NO 1500m"], ["w0", "a", "ok", "NO 1000m"],
        ["db, 12 nodes", "3 zones", "NO db", "ok 8000m"]]
    assert "No node of the pool web has 2000m cpu free" in words(result)


def test_commands_keep_the_whole_name(ask):
    text = ask.text([node("a.corp.example", unschedulable=True), pod("p")], "p").stdout
    assert "uncordon a.corp.example\n" in text and text.count("corp.example") == 1


def test_a_limit_is_told_in_the_users_terms(ask):
    nodes = [node(name, zone=name[0]) for name in ("a1", "a2", "b1")]
    spaced = running(deployment("db", 3, pod_spec(affinity=apart("db", ZONE))), ["a1", "b1", None])
    assert "one pod app=db to a zone, and there are 2 zones" in words(ask.text(nodes + spaced, "deploy/db"))
    agents = [pod(f"agent-{name}", pod_spec("300m"), on=name, ownerReferences=owned_by("DaemonSet", "agent"))
              for name in ("a1", "a2", "b1")]
    assert "DaemonSets take 300m of a node's 4000m" in words(ask.text([*nodes, *agents, pod("p", pod_spec("3800m"))], "p"))


def test_a_toleration_that_misses_is_pointed_out_unless_it_serves_elsewhere(ask):
    tolerant = pod("p", pod_spec("2", tolerations=[{"key": "team", "value": "ml"}]))
    objects = [node("a", taints=[taint("team", "ML")]), tolerant]
    assert "but the value differs" in words(ask.text(objects, "p"))
    assert "seems meant" not in words(ask.text([*objects, node("b", "1", taints=[taint("team", "ml")])], "p"))


def test_a_survey_without_nodes_quotes_the_scheduler(ask):
    pods = [pod("p"), pod("q", pod_spec("2"))]
    for each in pods:
        each["status"]["conditions"] = [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable",
                                         "message": "0/9 nodes are available: 9 Insufficient cpu."}]
    result = ask.text(pods, unread=["Node"])
    assert result.returncode == 3 and "may be stuck" in result.stdout.splitlines()[0]
    assert "9 Insufficient cpu" in words(result)


def test_a_large_file_puts_what_is_stuck_first_and_counts_the_rest(ask):
    file = ask.manifest([deployment(f"app-{i}", 1, pod_spec("1m")) for i in range(70)] + [deployment("zz", 1, pod_spec("9"))])
    result = ask.text([node("a")], "-f", file)
    assert_fits_a_screen(result)
    assert result.returncode == 1 and result.stdout.startswith("deploy/zz") and "70 workloads are well" in words(result)


def test_many_jobs_are_counted_exactly(ask):
    objects = [node("a")]
    for i in range(120):
        spec = pod_spec(nodeSelector={"pool": "none"}, restartPolicy="Never")
        objects += [workload("Job", f"job-{i}", spec), pod(f"job-{i}-x", spec, ownerReferences=owned_by("Job", f"job-{i}"))]
    result = ask.text(objects)
    assert_fits_a_screen(result)
    rest = sum(map(int, re.findall(r"(?:^and|^)\s*(\d+) more(?: rows| {2})", result.stdout, re.M)))
    assert "120 workloads" in result.stdout and len(re.findall("^job/", result.stdout, re.M)) + rest == 120


def test_a_long_script_is_shown_whole_or_not_at_all(ask):
    objects = [node("a", taints=[taint("k")])] + [each for i in range(20) for each in running(deployment(f"w{i}", 1), [None])]
    result = ask.text(objects)
    assert_fits_a_screen(result)
    assert "kubectl" not in result.stdout and "-o wide prints it" in words(result)
    assert ask.text(objects, "-o", "wide").stdout.count("kubectl ") >= 20
