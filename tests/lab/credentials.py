"""Certificates and kubeconfigs for a control plane that lives for minutes."""
from __future__ import annotations

import base64
import json
import subprocess
from pathlib import Path

from .api import Object


def _openssl_req(folder: Path, name: str, subject: str, *options: str | Path) -> tuple[Path, Path]:
    certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                    "-days", "2", "-subj", subject, "-keyout", key, "-out", certificate, *options],
                   check=True, capture_output=True)
    return certificate, key


def make_authority(folder: Path) -> tuple[Path, Path]:
    """A certificate and key that serve as the server's own, and sign its clients'."""
    return _openssl_req(folder, "authority", "/CN=lab", "-addext", "subjectAltName=IP:127.0.0.1,DNS:lab.test")


def make_client_certificate(folder: Path, user: str, group: str) -> tuple[Path, Path]:
    """A certificate and key for `user`, signed by the authority in `folder`."""
    return _openssl_req(folder, f"client-{user}", f"/CN={user}/O={group}",
                        "-CA", folder / "authority.crt", "-CAkey", folder / "authority.key",
                        "-addext", "basicConstraints=CA:FALSE", "-addext", "extendedKeyUsage=clientAuth")


def make_server_certificate(folder: Path) -> tuple[Path, Path]:
    """A certificate and key for 127.0.0.1, signed by the authority in `folder`, as strict verifiers want them."""
    return _openssl_req(folder, "server", "/CN=server", "-CA", folder / "authority.crt",
                        "-CAkey", folder / "authority.key", "-addext", "basicConstraints=CA:FALSE",
                        "-addext", "extendedKeyUsage=serverAuth", "-addext", "subjectAltName=IP:127.0.0.1")


def write_kubeconfig(path: Path, server: str, authority: Path | None, user: Object) -> Path:
    """A kubeconfig whose one context is called `lab`."""
    cluster = {"server": server}
    if authority:
        cluster["certificate-authority-data"] = base64.b64encode(authority.read_bytes()).decode()
    path.write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "lab",
        "clusters": [{"name": "lab", "cluster": cluster}],
        "users": [{"name": path.stem, "user": user}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": path.stem}}]}))
    return path
