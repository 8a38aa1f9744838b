"""The manifest, the index and krew's steps, on the ordinary build. `./dev package` checks the real archives."""
import os
import shutil
import subprocess
import sys

import pytest

from lab import krew
from lab.plugin import ROOT

URL = "https://downloads.example/why-pending/"


def release(dist, *args):
    subprocess.run([sys.executable, ROOT / "krew" / "release.py", "--dist", dist, *args], check=True)


@pytest.fixture(scope="module")
def dist(plugin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    release(folder, "archive", "linux/amd64", plugin.path)
    release(folder, "archive", "darwin/arm64", ROOT / "dev")
    release(folder, "manifest", "--url", URL)
    return folder


@pytest.fixture
def link(dist, tmp_path):
    [archive] = dist.glob("*linux_amd64.tar.gz")
    return krew.install(dist / "why-pending.yaml", archive, "linux", "amd64", tmp_path)


def test_the_manifest_names_each_archive_at_the_given_address(dist, plugin):
    spec = krew.read_manifest(dist / "why-pending.yaml")["spec"]
    assert [p["uri"] for p in spec["platforms"]] == [URL + path.name for path in sorted(dist.glob("*.tar.gz"))]
    assert spec["version"].removeprefix("v") in plugin.run("--version").stdout


def test_the_index_is_a_repository_that_holds_the_manifest(dist, tmp_path):
    subprocess.run(["git", "clone", "-q", dist / "index", tmp_path / "clone"], check=True)
    assert (tmp_path / "clone/plugins/why-pending.yaml").read_text() == (dist / "why-pending.yaml").read_text()


def test_an_archive_does_not_depend_on_the_files_time_or_place(dist, plugin, tmp_path):
    copy = shutil.copy(plugin.path, tmp_path / "elsewhere")
    os.utime(copy, (1, 1))
    release(tmp_path, "archive", "linux/amd64", copy)
    [archive] = tmp_path.glob("*.tar.gz")
    assert archive.read_bytes() == (dist / archive.name).read_bytes()


def test_kubectl_runs_the_installed_plugin_and_completes_through_the_shim(dist, link, kubernetes, tmp_path):
    shims = tmp_path / ".local" / "bin"
    shims.mkdir(parents=True)
    env = {"HOME": str(tmp_path), "PATH": f"{link.parent}:{shims}:{kubernetes}:/usr/bin:/bin"}

    def sh(command):
        return subprocess.run(["sh", "-c", command], env=env, check=True, capture_output=True, text=True).stdout

    assert (link.resolve().parent / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert "kubectl why-pending" in sh("kubectl why-pending --help")
    sh(krew.read_manifest(dist / "why-pending.yaml")["spec"]["caveats"].splitlines()[-1])
    assert "--snapshot" in sh("kubectl __complete why-pending --snap")


def test_cmake_installs_one_program_under_three_names(plugin, tmp_path):
    subprocess.run(["cmake", "--install", plugin.path.parent, "--prefix", tmp_path], check=True, capture_output=True)
    installed = sorted(path for path in tmp_path.rglob("*") if not path.is_dir())
    assert [str(path.relative_to(tmp_path)) for path in installed] == [
        "bin/kubectl-why-pending", "bin/kubectl-why_pending", "bin/kubectl_complete-why_pending"]
    assert {path.resolve() for path in installed} == {installed[1]}
    assert subprocess.check_output([installed[0], "--version"], text=True, cwd="/") == plugin.run("--version").stdout
