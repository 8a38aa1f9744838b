"""Past a hundred suspects, a survey judges like workloads together. Each must still get the verdict of its own."""
from lab.build import deployment, node, pod, pod_spec, running

# One cpu is free. Every fourth workload asks for little enough, and the others for 2 cpu or more.
SIZES = {f"w{i:03}": "1m" if i % 4 == 3 else f"{2000 + i % 5}m" for i in range(120)}
CROWD = [node("a"), pod("hog", pod_spec("3"), on="a")] + [
    each for name, cpu in SIZES.items() for each in running(deployment(name, 1, pod_spec(cpu)), [None])]


def test_only_those_that_cannot_run_are_stuck_and_each_names_its_own_pod(ask):
    report = ask.report(CROWD)
    stuck = {entry["name"]: entry["pods"] for entry in report["workloads"] if entry["stuck"]}
    assert stuck.keys() == {name for name, cpu in SIZES.items() if cpu != "1m"}
    assert all(f"default/{name}-1-0" in pods for name, pods in stuck.items())
    assert sum(entry["count"] for entry in report["pods"] if entry["stuck"]) == 90
    assert len(report["pods"]) < 10
