"""A stand-in for every node's kubelet. It runs nothing; it reports what a kubelet would."""
from __future__ import annotations

import http.client
import json
import socket
import sys
import threading
import time

from .api import Api, ApiError, Object

IGNORE = "lab/kubelet-ignores"
"""A pod with this annotation is left alone, so that a test can write its status, or keep it terminating."""


class Kubelet:
    """While entered, bound pods become Running and Ready, those with `does-not-exist` in an image's name go into
    ImagePullBackOff, and terminating ones vanish."""

    def __init__(self, api: Api):
        self._api = api
        self._connection = api.connect()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._stopping = False

    def __enter__(self) -> Kubelet:
        self._connection.connect()
        self._connection.sock.settimeout(None)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping = True
        if self._connection.sock:
            socket.socket.shutdown(self._connection.sock, socket.SHUT_RDWR)  # Beneath TLS, to wake the reader.
        self._thread.join()
        self._connection.close()

    def _watch(self) -> None:
        while not self._stopping:  # A watch ends or breaks now and then; the next starts with every pod.
            try:
                self._connection.request("GET", "/api/v1/pods?watch=1", headers=self._api.headers())
                for line in self._connection.getresponse():
                    event = json.loads(line)
                    if event["type"] in ("ADDED", "MODIFIED"):
                        self._tend(event["object"])
            except (OSError, ValueError, http.client.HTTPException, ApiError) as error:
                self._connection.close()
                if not self._stopping:
                    print(f"the kubelet's stand-in starts over: {error!r}", file=sys.stderr)
                    time.sleep(0.2)

    def _tend(self, pod: Object) -> None:
        meta, status = pod["metadata"], pod["status"]
        if "nodeName" not in pod["spec"] or IGNORE in meta.get("annotations", {}):
            return
        try:
            if "deletionTimestamp" in meta:
                self._api.request("DELETE", self._api.path(pod),
                                  {"gracePeriodSeconds": 0, "preconditions": {"uid": meta["uid"]}})
            elif status["phase"] in ("Pending", "Running") and _reported_images(pod) != _images(pod):
                # The resourceVersion keeps a late report off a new pod of the same name.
                self._api.patch(pod, {"metadata": {"resourceVersion": meta["resourceVersion"]},
                                      "status": _status(pod)}, "/status")
        except ApiError as error:
            if error.status not in (404, 409):  # Gone, or changed: then another event follows.
                raise


def _images(pod: Object) -> list[str]:
    return [container["image"] for container in pod["spec"]["containers"]]


def _reported_images(pod: Object) -> list[str]:
    return [status["image"] for status in pod["status"].get("containerStatuses", [])]


def _container_status(container: Object, now: str) -> Object:
    image = container["image"]
    runs = "does-not-exist" not in image
    state = {"running": {"startedAt": now}} if runs else {
        "waiting": {"reason": "ImagePullBackOff", "message": f'Back-off pulling image "{image}"'}}
    return {"name": container["name"], "image": image, "imageID": "", "restartCount": 0,
            "ready": runs, "started": runs, "state": state}


def _status(pod: Object) -> Object:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    containers = [_container_status(container, now) for container in pod["spec"]["containers"]]
    ready = all(container["ready"] for container in containers)
    conditions = {"PodScheduled": True, "Initialized": True, "ContainersReady": ready, "Ready": ready}
    return {"phase": "Running" if ready else "Pending", "startTime": pod["status"].get("startTime", now),
            "containerStatuses": containers,
            "conditions": [{"type": kind, "status": str(holds), "lastTransitionTime": now}
                           for kind, holds in conditions.items()]}
