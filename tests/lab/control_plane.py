"""etcd, kube-apiserver and, on request, kube-scheduler and kube-controller-manager. Nodes are API objects only."""
from __future__ import annotations

import contextlib
import http.client
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Iterable, Iterator, Sequence

from .api import KINDS, Api, ApiError, Object, wait_for
from .credentials import make_authority, make_client_certificate, write_kubeconfig
from .programs import NEWEST, programs

CONTROLLERS = ("deployment,replicaset,statefulset,daemonset,job,disruption,garbagecollector,"
               "resourcequota,persistentvolume-binder,clusterrole-aggregation,cronjob,horizontalpodautoscaling")
# Where util-linux is at hand, a test run that is killed takes its servers with it.
_DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class ControlPlane(Api):
    """A context manager. `kubeconfig` is an administrator's and `viewer` may only get and list the kinds in KINDS;
    their tokens are `admin-token` and `viewer-token`. With `evicts`, NoExecute taints evict pods."""

    def __init__(self, minor: str = NEWEST, scheduler: bool = True, controllers: bool = False,
                 api_flags: Sequence[str] = (), evicts: bool = False):
        self.minor, self.bin = minor, programs(minor)
        self.dir = Path(tempfile.mkdtemp(prefix="why-pending-lab-"))
        authority, self._key = make_authority(self.dir)
        super().__init__(free_port(), authority)
        self.server = f"https://127.0.0.1:{self.port}"
        self.kubeconfig = self.write_kubeconfig("admin", {"token": "admin-token"})
        self.viewer = self.write_kubeconfig("viewer", {"token": "viewer-token"})
        self._scheduler, self._controllers, self._api_flags = scheduler, controllers, api_flags
        self._evicts = evicts
        self._processes: dict[str, subprocess.Popen] = {}

    def __enter__(self) -> ControlPlane:
        try:
            self._start_api()
            self.grant("viewer", KINDS)
            if self._controllers:
                wanted = CONTROLLERS + (",taint-eviction-controller" if self._evicts else "")
                self._spawn("kube-controller-manager", f"--kubeconfig={self.kubeconfig}", "--secure-port=0",
                            "--leader-elect=false", f"--controllers={wanted}", "--kube-api-qps=500",
                            "--kube-api-burst=500", "--horizontal-pod-autoscaler-sync-period=1s")
            if self._scheduler:
                self.start_scheduler()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for name in reversed(list(self._processes)):
            self.stop(name)
        shutil.rmtree(self.dir, ignore_errors=True)

    def stop(self, program: str) -> None:
        if process := self._processes.pop(program, None):
            process.kill()
            process.wait()

    @contextlib.contextmanager
    def api_server_stopped(self) -> Iterator[None]:
        command = self._processes["kube-apiserver"].args
        assert isinstance(command, list)
        self.stop("kube-apiserver")
        yield
        self._spawn("kube-apiserver", *command[len(_DIE_WITH_PARENT) + 1:])
        wait_for(self._ready, "kube-apiserver", 180, 0.2)

    # Users

    def write_kubeconfig(self, name: str, user: Object) -> Path:
        return write_kubeconfig(self.dir / f"{name}.kubeconfig", self.server, self.authority, user)

    def client_certificate(self, user: str, group: str = "people") -> tuple[Path, Path]:
        """The certificate and key of a user. `viewer` and the group `system:masters` already have rights."""
        return make_client_certificate(self.dir, user, group)

    def user(self, name: str, kinds: Iterable[str], namespace: str | None = None) -> Path:
        """The kubeconfig of a new user who may get and list just `kinds`, everywhere or in one namespace."""
        certificate, key = self.client_certificate(name)
        self.grant(name, kinds, namespace)
        return self.write_kubeconfig(name, {"client-certificate": str(certificate), "client-key": str(key)})

    def grant(self, user: str, kinds: Iterable[str], namespace: str | None = None) -> None:
        """Lets `user` get and list `kinds` as well, and returns once that is in force."""
        rbac, name = "rbac.authorization.k8s.io", f"{user}-{time.monotonic_ns()}"
        wanted = [(KINDS[kind].api_version.rpartition("/")[0], KINDS[kind].plural) for kind in kinds]
        self.request("POST", f"apis/{rbac}/v1/clusterroles", {"metadata": {"name": name}, "rules": [
            {"apiGroups": [group], "resources": [plural], "verbs": ["get", "list"]} for group, plural in wanted]})
        bindings = f"namespaces/{namespace}/rolebindings" if namespace else "clusterrolebindings"
        self.request("POST", f"apis/{rbac}/v1/{bindings}", {
            "metadata": {"name": name}, "subjects": [{"kind": "User", "name": user}],
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": name}})
        for group, plural in wanted[:1]:
            review = {"spec": {"user": user, "resourceAttributes": {
                "verb": "list", "group": group, "resource": plural, "namespace": namespace}}}
            wait_for(lambda: self.request("POST", "apis/authorization.k8s.io/v1/subjectaccessreviews",
                                          review)["status"]["allowed"], f"the rights of {user}")

    def env(self, kubeconfig: Path | None = None) -> dict[str, str]:
        """An environment in which `kubectl` is this release's and talks to this cluster."""
        return {**os.environ, "KUBECONFIG": str(kubeconfig or self.kubeconfig), "KUBECACHEDIR": str(self.dir / "cache"),
                "PATH": f"{self.bin}:{os.environ['PATH']}"}

    def kubectl(self, *args: str, **options: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.bin / "kubectl", *args], text=True, capture_output=True, env=self.env(), **options)

    # The scheduler

    def start_scheduler(self, profiles: list[Object] | None = None) -> None:
        """Replaces the running scheduler, if any. A new one has read everything and assumes nothing."""
        self.stop("kube-scheduler")
        config = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
                  "leaderElection": {"leaderElect": False}, "profiles": profiles or [],
                  "clientConnection": {"kubeconfig": str(self.kubeconfig), "qps": 500, "burst": 500}}
        (self.dir / "scheduler.json").write_text(json.dumps(config))
        self._spawn("kube-scheduler", f"--config={self.dir}/scheduler.json", "--secure-port=0", "-v=3",
                    "--vmodule=schedule_one=10,default_preemption=5")
        self.settle()

    def scheduler_log(self, start: int = 0) -> str:
        self._check_alive()
        with open(self.dir / "kube-scheduler.log", "rb") as log:
            log.seek(start)
            return log.read().decode(errors="replace")

    def scheduler_log_size(self) -> int:
        return (self.dir / "kube-scheduler.log").stat().st_size

    def settle(self) -> None:
        """Returns once the scheduler has tried a pod created now, and so has seen every earlier change to pods."""
        name, start = f"settle-{time.monotonic_ns()}", self.scheduler_log_size()
        # No profile can place a pod whose claim is missing and that asks for a petabyte.
        pod = self.create({"kind": "Pod", "metadata": {"name": name, "namespace": "kube-public"}, "spec": {
            "volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "none"}}],
            "containers": [{"name": "c", "image": "none", "resources": {"requests": {"memory": "1P"}}}]}})
        wait_for(lambda: any(name in line and "Unable to schedule" in line
                             for line in self.scheduler_log(start).splitlines()), "kube-scheduler", 120, 0.02)
        self.delete(pod)

    # Processes

    def _spawn(self, program: str, *args: str) -> None:
        with open(self.dir / f"{program}.log", "wb") as log:
            self._processes[program] = subprocess.Popen([*_DIE_WITH_PARENT, self.bin / program, *args],
                                                        stdout=log, stderr=log, stdin=subprocess.DEVNULL)

    def _check_alive(self) -> None:
        for program, process in self._processes.items():
            if process.poll() is not None:
                log = (self.dir / f"{program}.log").read_text(errors="replace")
                raise RuntimeError(f"{program} exited with status {process.returncode}:\n{log[-2000:]}")

    def _start_api(self) -> None:
        client, peer = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
        (self.dir / "tokens.csv").write_text("admin-token,admin,admin,system:masters\n"
                                             "viewer-token,viewer,viewer,viewers\n")
        self._spawn("etcd", f"--data-dir={self.dir}/etcd", "--unsafe-no-fsync", "--quota-backend-bytes=8000000000",
                    f"--listen-client-urls={client}", f"--advertise-client-urls={client}", f"--listen-peer-urls={peer}",
                    f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}")
        self._spawn("kube-apiserver", f"--etcd-servers={client}", "--bind-address=127.0.0.1",
                    "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", f"--secure-port={self.port}",
                    f"--tls-cert-file={self.authority}", f"--tls-private-key-file={self._key}",
                    f"--client-ca-file={self.authority}", f"--token-auth-file={self.dir}/tokens.csv",
                    f"--service-account-key-file={self.authority}",
                    f"--service-account-signing-key-file={self._key}",
                    "--service-account-issuer=lab", "--authorization-mode=RBAC",
                    "--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged=true",
                    "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
                    *self._api_flags)
        wait_for(self._ready, "kube-apiserver", 180, 0.2)

    def _ready(self) -> bool:
        self._check_alive()
        try:
            self.request("GET", "readyz", raw=True)
            return bool(self.get("Namespace", "default") and self.get("Namespace", "kube-public"))
        except (OSError, ApiError, http.client.HTTPException):
            return False
