"""How -f reads files. What is refused follows kubectl and the API server."""
from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Callable

import pytest
import yaml

from lab import build
from lab.plugin import Plugin, Result, report_of
from lab.small_cluster import assert_error

Apply = Callable[..., Result]


def web(cpu: str = "1", **changes: Any) -> str:
    return yaml.safe_dump({**build.deployment("web", 1, build.pod_spec(cpu)), **changes})


@pytest.fixture
def apply(plugin: Plugin, tmp_path: Path) -> Apply:
    """Writes files into a folder, and judges `path` within it on one node of 4 cpu."""
    (tmp_path / "cluster").write_text(json.dumps(build.snapshot([build.node("a")], format=2)))

    def run(files: dict[str, str], *flags: str, path: str = "") -> Result:
        for name, text in files.items():
            (tmp_path / "app" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "app" / name).write_text(text)
        return plugin.run("-f", tmp_path / "app" / path, "--snapshot", tmp_path / "cluster", "-o", "json", *flags)
    return run


def test_a_folder_is_its_own_yaml_and_json_files(apply: Apply) -> None:
    result = apply({"web.yml": web("1"), "old/web.yaml": web("8"), "web.yaml.bak": web("8"), "empty.yaml": ""})
    assert result.returncode == 0
    assert [each["code"] for each in report_of(result)["warnings"]] == ["subfolder-not-read"]
    assert "old/web.yaml" in result.stderr


@pytest.mark.parametrize("first, second, status", [("1", "8", 1), ("8", "1", 0)])
def test_the_later_of_two_copies_counts_and_both_are_named(apply: Apply, first: str, second: str, status: int) -> None:
    exported = web(first, metadata={"name": "web", "creationTimestamp": build.NOW})
    result = apply({"a.yaml": exported, "b.yaml": web(second)})
    assert result.returncode == status
    assert "a.yaml and again in" in result.stderr and "b.yaml" in result.stderr


@pytest.mark.parametrize("kind, message", [
    ("Deploymnet", "spelled Deployment"), ("Deployment.", "spelled Deployment"), ("\uff2aob", "ASCII letters")])
def test_a_misspelt_kind_is_refused_and_not_passed_over(apply: Apply, kind: str, message: str) -> None:
    assert_error(apply({"good.yaml": web(), "bad.yaml": web("8", kind=kind)}), message)


def test_built_in_kinds_without_pods_are_not_taken_for_misspelt_ones(apply: Apply) -> None:
    others = [{"apiVersion": "v1", "kind": kind, "metadata": {"name": "x"}}
              for kind in ("Secret", "Endpoints", "Binding", "ConfigMap")]
    assert apply({"web.yaml": web(), "others.yaml": yaml.safe_dump_all(others)}).returncode == 0


def test_generated_names_are_not_copies(apply: Apply) -> None:
    pod = yaml.safe_dump({"kind": "Pod", "metadata": {"generateName": "p-"}, "spec": build.pod_spec("3")})
    assert apply({"pods.yaml": f"{pod}---\n{pod}"}).returncode == 1  # 3 + 3 > 4.


@pytest.mark.parametrize("files, path, mention", [
    ({"kustomization.yaml": "resources: [web.yaml]\n", "web.yaml": web()}, "", "kubectl kustomize"),
    ({"kustomization.yaml": "resources: [web.yaml]\n"}, "kustomization.yaml", "kubectl kustomize"),
    ({"Chart.yaml": "name: web\n", "templates/web.yaml": web()}, "", "helm template"),
    ({"Chart.yaml": "name: web\n", "templates/web.yaml": web()}, "templates", "helm template"),
    ({"deep/web.yaml": web()}, "", "deep/web.yaml"),
    ({"a.yaml": web(), "patch.yaml": web(spec={"replicas": 3})}, "", "patch.yaml is not a whole object"),
    ({"a.yaml": web().replace("image: app:1", "tty: true")}, "", "no image for the container main"),
    ({"a.yaml": web(apiVersion="apps/v1beta2")}, "", "1.16 removed"),
    ({"a.yaml": web(apiVersion="v1")}, "", "apiVersion: apps/v1"),
    ({"a.yaml": web(), "b.yaml": "{apiVersion: networking.k8s.io/v1beta1, kind: Ingress}"}, "", "b.yaml"),
])
def test_what_would_not_be_applied_is_refused(apply: Apply, files: dict[str, str], path: str, mention: str) -> None:
    assert_error(apply(files, path=path), mention)


def test_an_api_version_is_refused_only_from_its_removal(apply: Apply) -> None:
    files = {"a.yaml": web(), "b.yaml": "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema}"}
    assert apply(files, "--kubernetes-version", "1.31").returncode == 0
    assert_error(apply(files, "--kubernetes-version", "1.32"), "flowcontrol.apiserver.k8s.io/v1")


def test_a_refused_value_is_not_quoted(apply: Apply) -> None:
    result = apply({"a.yaml": web().replace("name: main", "name: main\n        env: [{name: PIN, value: 4711}]")})
    assert_error(result, "PIN", "put it in quotes")
    assert "4711" not in result.stderr.rpartition("a.yaml")[2]
