"""What krew does with a manifest and an archive, after its documentation. No package source has krew itself."""
from __future__ import annotations

import hashlib
import re
import tarfile
from pathlib import Path

import yaml

from .api import Object


def read_manifest(path: Path) -> Object:
    """Fails on a manifest that krew would refuse."""
    manifest = yaml.safe_load(path.read_text())
    spec = manifest["spec"]
    assert (manifest["apiVersion"], manifest["kind"]) == ("krew.googlecontainertools.github.com/v1alpha2", "Plugin")
    assert manifest["metadata"]["name"] == path.stem and re.fullmatch(r"[\w-]+", path.stem)
    assert re.fullmatch(r"v\d+\.\d+\.\d+", spec["version"])
    assert re.fullmatch(r".{1,50}", spec["shortDescription"])
    assert spec["platforms"]
    for platform in spec["platforms"]:
        assert set(platform["selector"]["matchLabels"]) == {"os", "arch"}
        assert platform["uri"] and platform["bin"] and re.fullmatch(r"[0-9a-f]{64}", platform["sha256"])
    return manifest


def install(manifest_path: Path, archive: Path, system: str, arch: str, root: Path) -> Path:
    """As `kubectl krew install --manifest --archive`. Returns the link that it leaves in root/bin."""
    manifest = read_manifest(manifest_path)
    name, spec = manifest["metadata"]["name"], manifest["spec"]
    [platform] = [p for p in spec["platforms"] if p["selector"]["matchLabels"] == {"os": system, "arch": arch}]
    assert hashlib.sha256(archive.read_bytes()).hexdigest() == platform["sha256"], "checksum does not match"
    store = root / "store" / name / spec["version"]
    with tarfile.open(archive) as files:
        assert all(entry.isfile() and "/" not in entry.name for entry in files), "krew refuses links"
        files.extractall(store)
    link = root / "bin" / f"kubectl-{name.replace('-', '_')}"
    link.parent.mkdir()
    link.symlink_to(store / platform["bin"])
    return link
