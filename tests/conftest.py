"""Fixtures for every test. Control planes start once per worker, and are emptied after each test."""
import os

import pytest

from lab import small_cluster
from lab.control_plane import ControlPlane
from lab.kubelet import Kubelet
from lab.plugin import Plugin
from lab.programs import Unavailable, krew_program, programs


@pytest.fixture(scope="session")
def plugin():
    return Plugin()


def found_or_skipped(find):
    try:
        return find()
    except Unavailable as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(f"LIVE TESTS DID NOT RUN: {error}")


@pytest.fixture(scope="session")
def kubernetes():
    """The folder with real kubectl and the servers. Ask for it before starting a ControlPlane of your own."""
    return found_or_skipped(programs)


@pytest.fixture(scope="session")
def real_krew():
    """Ask for it before making a lab.krew.Krew."""
    return found_or_skipped(krew_program)


@pytest.fixture(scope="session")
def shared_plane(kubernetes):
    """The control plane behind `plane`, for fixtures that outlive a test. They empty it when they are done."""
    with ControlPlane() as running:
        yield running


@pytest.fixture
def plane(shared_plane):
    """An empty cluster with the default scheduler. No controller or kubelet runs, so objects stay as they are made."""
    yield shared_plane
    shared_plane.wipe()


@pytest.fixture(scope="session")
def shared_cluster(kubernetes):
    with ControlPlane(controllers=True) as running, Kubelet(running):
        yield running


@pytest.fixture
def cluster(shared_cluster):
    """An empty cluster with the scheduler, the workload controllers and a stand-in for the kubelets."""
    yield shared_cluster
    shared_cluster.wipe()


@pytest.fixture(scope="module")
def small_plane(kubernetes):
    """A control plane with lab.small_cluster in it and no scheduler, so that nothing changes while tests read it."""
    with ControlPlane(scheduler=False) as running:
        running.load(small_cluster.objects())
        yield running
