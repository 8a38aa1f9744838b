"""A kind that was not read gets a warning if it bears on the answer, and only then."""
import pytest

from lab.build import deployment, named, node, pod, pod_spec, running

PREEMPTS = [node("a"), pod("low", pod_spec("3"), on="a"), pod("p", pod_spec("3", priority=9))]
FITS_TWO = [node("a"), node("b"), pod("p")]
TOO_BIG = [node("a"), pod("p", pod_spec("9"))]


def warnings_of(report):
    return [warning["message"] for warning in report["warnings"] if warning["code"] == "unread-kind"]


@pytest.mark.parametrize("objects, kind, verdict, words", [
    (PREEMPTS, "PodDisruptionBudget", "preempts", "other victims"),
    (FITS_TWO, "Service", "fits", "scores may differ"),
    (TOO_BIG, "ResourceQuota", "unschedulable", "cannot be found or proven"),
    (TOO_BIG, "Event", "unschedulable", "autoscalers have reported"),
    (FITS_TWO, "Pod", "unknown", "checks were skipped"),
])
def test_what_an_unread_kind_could_change(ask, objects, kind, verdict, words):
    report = ask.report(objects, "p", unread=[kind])
    [message] = warnings_of(report)
    assert report["pods"][0]["verdict"] == verdict
    assert message.startswith(kind) and words in message and "kubectl get" in message


@pytest.mark.parametrize("objects, kind", [
    (FITS_TWO, "PodDisruptionBudget"), (TOO_BIG, "Service"), (TOO_BIG, "PersistentVolume"), (PREEMPTS, "DeviceClass")])
def test_a_kind_that_plays_no_part_is_not_mentioned(ask, objects, kind):
    assert warnings_of(ask.report(objects, "p", unread=[kind])) == []


def test_a_pod_with_an_unread_claim_is_not_proven_to_move(ask):
    claimer = pod_spec("2", volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}])
    claim = named("PersistentVolumeClaim", "data", spec={"volumeName": "disk"}, status={"phase": "Bound"},
                  metadata={"annotations": {"pv.kubernetes.io/bind-completed": "yes"}})
    objects = [node("a"), node("b", cpu="2"), pod("p", pod_spec("3"))] + running(deployment("web", 1, claimer), ["a"])

    def is_move_proven(entry):
        return any(fix["proven"] for fix in entry["fixes"] if fix["kind"] == "move-pods")

    assert is_move_proven(ask.pod(objects + [claim, named("PersistentVolume", "disk")], "p"))
    assert not is_move_proven(ask.pod(objects, "p", unread=["PersistentVolumeClaim", "PersistentVolume"]))
