"""Kubeconfigs, flags and credentials against a real API server. Real kubectl, given the same, is the judge."""
import base64
import json
import os
import pty
import subprocess
import sys
import time

import pytest
import yaml

from lab.control_plane import free_port
from lab.fault_proxy import FaultProxy, Reply
from lab.plugin import report_of
from lab.small_cluster import ASK, assert_error, assert_right_answer
from lab.tunnel import Tunnel

V1, V1BETA1 = "client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"
TOKEN = {"token": "viewer-token"}


def b64(path):
    return base64.b64encode(path.read_bytes()).decode()


def openssl(*words):
    subprocess.run(["openssl", *words], check=True, capture_output=True)


class Shell:
    """A home folder and an environment in which both programs run."""

    def __init__(self, plugin, plane, home):
        self.plugin, self.plane, self.home = plugin, plane, home
        (home / "bin").mkdir()
        (home / ".kube").mkdir()
        self.env = {"HOME": str(home), "PATH": f"{home / 'bin'}:{plugin.path.parent}:/usr/bin:/bin"}
        self.cluster = {"server": plane.server, "certificate-authority-data": b64(plane.authority)}

    def config(self, user=TOKEN, cluster=None, path=".kube/config", **top):
        document = {"apiVersion": "v1", "kind": "Config", "current-context": "lab",
                    "clusters": [{"name": "c", "cluster": {**self.cluster, **(cluster or {})}}],
                    "users": [{"name": "u", "user": user}],
                    "contexts": [{"name": "lab", "context": {"cluster": "c", "user": "u"}}], **top}
        return self.write(path, yaml.safe_dump(document))

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def credential_plugin(self, name, status=TOKEN, version=V1BETA1, code=""):
        """Records what it was given in calls.jsonl."""
        reply = {"kind": "ExecCredential", "apiVersion": version, "spec": {}, "status": status}
        self.write(name if "/" in name else f"bin/{name}", f"""#!{sys.executable}
import json, os, sys
with open({str(self.home / 'calls.jsonl')!r}, "a") as log:
    print(json.dumps([sys.argv[1:], os.environ.get("PROFILE"), json.loads(os.environ["KUBERNETES_EXEC_INFO"]),
                      sys.stdin.isatty()]), file=log)
{code}
print({json.dumps(reply)!r})
""").chmod(0o755)

    def calls(self):
        path = self.home / "calls.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def kubectl(self, *words, stdin=subprocess.DEVNULL):
        return subprocess.run([self.plane.bin / "kubectl", *words], env=self.env, cwd="/", stdin=stdin, text=True,
                              capture_output=True, timeout=60)

    def judge(self, *flags, **options):
        return self.kubectl("get", "--raw", "/api/v1/nodes", *flags, **options)

    def ask(self, *flags, **options):
        result = self.kubectl("why-pending", *ASK, *flags, **options)
        assert "viewer-token" not in result.stdout + result.stderr
        return result

    def both_work(self, *flags, **options):
        judged = self.judge(*flags, **options)
        assert judged.returncode == 0, judged.stderr
        result = self.ask(*flags, **options)
        assert_right_answer(result)
        return result

    def both_fail(self, mention, *flags):
        assert self.judge(*flags).returncode != 0
        assert_error(self.ask(*flags), mention)


@pytest.fixture
def shell(plugin, small_plane, tmp_path):
    return Shell(plugin, small_plane, tmp_path)


# Finding and merging

def test_the_first_file_wins_each_name_and_the_current_context(shell):
    first = shell.config(path="a/first", clusters=None, contexts=None, **{"current-context": ""})
    second = shell.config({"token": "wrong"}, path="b/second")
    third = shell.config(cluster={"server": f"https://127.0.0.1:{free_port()}"}, path="c/third",
                         **{"current-context": "absent"})
    empty = shell.write("empty", "# nothing\n")
    shell.env["KUBECONFIG"] = f":{empty}:{shell.home}/missing:{first}:{second}:{first}:{third}"
    shell.both_work()
    shell.both_fail("HTTP 401", "--kubeconfig", second)


def test_relative_paths_start_at_the_file_that_holds_them(shell):
    shell.write("a/token", "viewer-token\n")
    shell.write("b/ca.crt", shell.plane.authority.read_text())
    users = shell.config({"tokenFile": "token"}, path="a/config", clusters=[])
    clusters = shell.config(cluster={"certificate-authority-data": None, "certificate-authority": "../b/ca.crt"},
                            path="b/config")
    shell.env["KUBECONFIG"] = f"{users}:{clusters}"
    shell.both_work()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_as_people_write_it(shell, encoding):
    (shell.home / ".kube/config").write_bytes(f"""\
# café
current-context: absent
current-context: lab
preferences: &defaults {{server: "{shell.plane.server}", insecure-skip-tls-verify: yes}}
clusters:
- name: c
  cluster:
    <<: *defaults
    extensions: [{{name: teleport, extension: text}}]
users:
- {{name: u, user: {{token: viewer-token, as-groups: null, username: }}}}
contexts:
- {{name: lab, context: {{cluster: c, user: u}}}}
---
ignored: [
""".replace("\n", "\r\n").encode(encoding))
    shell.both_work()


def test_the_namespace_and_the_context_come_from_the_kubeconfig_or_the_flags(shell):
    shell.config(contexts=[{"name": "lab", "context": {"cluster": "c", "user": "u", "namespace": "shop"}},
                           {"name": "other", "context": {"cluster": "none", "user": "none"}}])
    assert_right_answer(shell.kubectl("why-pending", "api", "-ojson"))
    report = report_of(shell.both_work("--context=other", "--cluster", "c", "--user", "u"))
    assert report["context"] == "other"
    commands = [command for fix in report["pods"][0]["fixes"] for command in fix["commands"]]
    assert commands and all("--context other --cluster c --user u" in command for command in commands)


def test_flags_alone_need_no_kubeconfig(shell):
    shell.both_work("-s", shell.plane.server, "--token=viewer-token", "--certificate-authority", shell.plane.authority,
                    "--request-timeout=1m30s", "--disable-compression", "--cache-dir", shell.home / "cache",
                    "--match-server-version", "--profile=none", "--log-flush-frequency=5s", "--warnings-as-errors")


def test_no_cluster_is_said_plainly(shell):
    assert_error(shell.ask(), "no cluster is configured", "--snapshot")
    shell.config(**{"current-context": ""})
    assert_error(shell.ask(), "no current context", "--context")


@pytest.mark.parametrize("mention, config, flags", [
    ('context "absent"', {}, ["--context=absent"]),
    ('cluster "absent"', {}, ["--cluster=absent"]),
    ('user "absent"', {}, ["--user=absent"]),
    ("/absent/config", {}, ["--kubeconfig=/absent/config"]),
    ("apiVersion", {"apiVersion": "v2"}, []),
    ("repeats the name", {"users": [{"name": "u", "user": TOKEN}] * 2}, []),
    ("must be a string", {"user": {"token": 12345}}, []),
    ("line break", {"user": {"token": "viewer-token\n"}}, []),
    ("HTTP 401", {"user": {"token": "wrong"}}, []),
    ("both set", {"user": {**TOKEN, "username": "me", "password": "x"}}, []),
    ("token file", {"user": {"tokenFile": "absent"}}, []),
    ("gke-gcloud-auth-plugin", {"user": {"auth-provider": {"name": "gcp"}}}, []),
    ("not base64", {"cluster": {"certificate-authority-data": "not base64"}}, []),
    ("PEM", {"cluster": {"certificate-authority-data": "bm90IFBFTQ=="}}, []),
    ("both set", {"cluster": {"certificate-authority": "ca.crt"}}, []),
    ("both set", {"cluster": {"insecure-skip-tls-verify": True}}, []),
    ("not trusted", {"cluster": {"certificate-authority-data": None}}, []),
    ("not trusted", {"cluster": {"tls-server-name": "other.test"}}, []),
    ("proxy-url", {"cluster": {"proxy-url": "socks5h://127.0.0.1:1"}}, []),
    ("--as", {}, ["--as-group=viewers"]),
    ("cannot impersonate", {}, ["--as=admin"]),
])
def test_what_kubectl_refuses_is_refused_with_its_cause(shell, mention, config, flags):
    shell.config(**config)
    shell.both_fail(mention, *flags)


def test_a_broken_kubeconfig_is_named_by_line_and_never_quoted(shell):
    shell.write(".kube/config", 'users:\n- name: u\n  user:\n    token: "viewer-token\\q"\n')
    shell.both_fail("line 4")


def test_an_unreachable_server(shell):
    shell.config(cluster={"server": f"https://me:viewer-token@127.0.0.1:{free_port()}"})
    shell.both_fail("cannot reach")


# TLS

@pytest.mark.parametrize("key_command", [
    ["genrsa", "-traditional"], ["genpkey", "-algorithm", "ed25519"], ["ecparam", "-genkey", "-name", "prime256v1"]])
def test_client_certificates_with_an_intermediate_and_each_kind_of_key(shell, key_command):
    home, authority = shell.home, shell.plane.authority
    openssl("req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=middle", "-keyout", home / "middle.key",
            "-out", home / "middle.crt", "-CA", authority, "-CAkey", authority.with_suffix(".key"))
    openssl(*key_command, "-out", home / "key")
    openssl("req", "-x509", "-key", home / "key", "-subj", "/CN=viewer", "-out", home / "leaf.crt",
            "-CA", home / "middle.crt", "-CAkey", home / "middle.key", "-addext", "basicConstraints=CA:FALSE")
    chain = shell.write("chain.crt", (home / "leaf.crt").read_text() + (home / "middle.crt").read_text())
    shell.config({"client-certificate-data": b64(chain), "client-key-data": b64(home / "key")})
    shell.both_work()
    shell.config({})
    shell.both_work("--client-certificate", chain, "--client-key", home / "key")
    shell.both_fail("without its key", "--client-certificate", chain)
    shell.both_fail("PEM", "--client-certificate", chain, "--client-key", home / "middle.key")


def test_tls_server_name_changes_only_the_name_that_is_checked(shell):
    by_name = f"https://localhost:{shell.plane.port}"  # The certificate does not have this name.
    shell.config(cluster={"server": by_name, "tls-server-name": "lab.test"})
    shell.both_work()
    shell.both_fail("not trusted", "--server", by_name)
    shell.both_work("--server", by_name, "--insecure-skip-tls-verify")


def test_without_an_authority_the_roots_of_the_system_count(shell):
    shell.config(cluster={"certificate-authority-data": None})
    shell.env["SSL_CERT_FILE"] = str(shell.plane.authority)
    shell.both_work()
    shell.both_fail("not trusted", "--certificate-authority", shell.plane.client_certificate("stranger")[0])


# Static credentials

def test_a_token_file_beats_a_token_while_it_is_readable(shell):
    shell.config({"token": "wrong", "tokenFile": str(shell.write("token", " viewer-token\r\n"))})
    shell.both_work()
    shell.config({**TOKEN, "tokenFile": "absent"})
    shell.both_work()


def test_the_oidc_provider(shell):
    def provider(expires):
        claims = base64.urlsafe_b64encode(json.dumps({"exp": expires}).encode()).decode().rstrip("=")
        return {"auth-provider": {"name": "oidc", "config": {
            "client-id": "c", "idp-issuer-url": shell.plane.server, "id-token": f"e30.{claims}.c2ln"}}}

    user = provider(int(time.time()) + 3600)

    def gateway(request):
        if request.headers["authorization"] == "Bearer " + user["auth-provider"]["config"]["id-token"]:
            request.headers["authorization"] = "Bearer viewer-token"

    with FaultProxy(shell.plane, gateway) as proxy:
        shell.config(user, {"server": proxy.url})
        shell.both_work()
        shell.config(provider(1000), {"server": proxy.url})
        shell.both_fail("has expired")


def test_impersonation_sends_the_headers_that_kubectl_sends(shell):
    with FaultProxy(shell.plane) as proxy:
        shell.config({"token": "admin-token", "as": "nobody", "as-groups": ["replaced"],
                      "as-user-extra": {"example.com/scope": ["view"]}}, {"server": proxy.url})
        shell.both_work("--as=viewer", "--as-uid=7", "--as-group", "a,b")
    theirs, ours = ({k: v for k, v in request.headers.items() if k.startswith("impersonate-")}
                    for request in (proxy.requests[0], proxy.requests[-1]))
    assert ours == theirs and len(ours) == 4


def test_in_a_pod(shell):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode != 0:
        pytest.skip("there are no user namespaces in which to mount a service account")
    shell.write("account/token", "viewer-token")
    shell.write("account/namespace", "shop\n")
    shell.write("account/ca.crt", shell.plane.authority.read_text())
    env = {**shell.env, "KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(shell.plane.port)}
    mount = ("mount -t tmpfs none /var/run && mkdir -p /var/run/secrets/kubernetes.io && "
             'cp -r ~/account /var/run/secrets/kubernetes.io/serviceaccount && exec "$@"')
    in_pod = ["unshare", "-rm", "sh", "-c", mount, "sh", shell.plane.bin / "kubectl"]
    subprocess.run([*in_pod, "get", "pod", "api"], env=env, check=True, capture_output=True)
    result = subprocess.run([*in_pod, "why-pending", "api", "-ojson"], env=env, capture_output=True, text=True)
    assert_right_answer(result)


# Credential plugins

@pytest.mark.parametrize("entry", [
    pytest.param({"command": "aws", "args": ["--region", "eu-west-1", "eks", "get-token", "a b"],
                  "env": [{"name": "PROFILE", "value": "prod"}]}, id="EKS"),
    pytest.param({"command": "gke-gcloud-auth-plugin", "args": None, "env": None, "provideClusterInfo": True},
                 id="GKE"),
    pytest.param({"command": "kubelogin", "apiVersion": V1, "interactiveMode": "Never"}, id="OIDC"),
    pytest.param({"command": "../tools/login"}, id="relative"),
])
def test_a_credential_plugin_is_called_once_and_as_kubectl_calls_it(shell, entry):
    entry = {"apiVersion": V1BETA1, **entry}
    shell.env["PROFILE"] = "inherited"
    shell.credential_plugin(entry["command"].removeprefix("../"),
                            {**TOKEN, "expirationTimestamp": "2099-01-01T00:00:00.5+02:00"},
                            entry["apiVersion"], code="print('open this URL', file=sys.stderr)")
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "a"}}
    shell.config({"exec": entry}, {"extensions": [extension]})
    assert "open this URL" in shell.both_work().stderr
    theirs, ours = shell.calls()
    assert ours == theirs


@pytest.mark.parametrize("mode", ["IfAvailable", "Always", "Never"])
def test_a_credential_plugin_gets_the_terminal_if_it_may(shell, mode):
    shell.credential_plugin("login", version=V1)
    shell.config({"exec": {"apiVersion": V1, "command": "login", "interactiveMode": mode}})
    ends = pty.openpty()
    shell.both_work(stdin=ends[1])
    for end in ends:
        os.close(end)
    theirs, ours = shell.calls()
    assert ours == theirs and ours[3] == (mode != "Never")


def test_a_certificate_from_a_plugin_with_a_server_name_as_teleport_has_it(shell):
    certificate, key = shell.plane.client_certificate("viewer")
    shell.credential_plugin("tsh", {"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()})
    shell.config({"exec": {"apiVersion": V1BETA1, "command": str(shell.home / "bin/tsh")}},
                 {"server": f"https://localhost:{shell.plane.port}", "tls-server-name": "lab.test"})
    shell.both_work()


def test_a_token_as_long_as_those_of_aks(shell):
    token = "e" * 20_000

    def gateway(request):
        if request.headers["authorization"] == f"Bearer {token}":
            request.headers["authorization"] = "Bearer viewer-token"

    shell.credential_plugin("kubelogin", {"token": token})
    with FaultProxy(shell.plane, gateway) as proxy:
        shell.config({"exec": {"apiVersion": V1BETA1, "command": "kubelogin"}}, {"server": proxy.url})
        shell.both_work()


def test_a_token_flag_spares_the_plugin(shell):
    shell.credential_plugin("login")
    shell.config({"exec": {"apiVersion": V1BETA1, "command": "login"}})
    shell.both_work("--token=viewer-token")
    assert shell.calls() == []


@pytest.mark.parametrize("mention, entry, script", [
    ("Install it from the portal", {"command": "absent", "installHint": "Install it\nfrom the portal"}, {}),
    ("exited with status 7", {}, {"code": "sys.exit(7)"}),
    ("apiVersion", {"apiVersion": "client.authentication.k8s.io/v1alpha1"}, {}),
    ("apiVersion", {}, {"version": V1}),
    ("interactiveMode", {"apiVersion": V1}, {"version": V1}),
    ("interactiveMode", {"interactiveMode": "Always"}, {}),
    ("neither a token nor a certificate", {}, {"status": {}}),
    ("output of credential plugin", {}, {"code": "print('Logged in with viewer-token')"}),
])
def test_a_credential_plugin_that_fails(shell, mention, entry, script):
    shell.credential_plugin("login", **script)
    shell.config({"exec": {"apiVersion": V1BETA1, "command": "login", **entry}})
    shell.both_fail(mention)


def test_a_credential_plugin_that_never_stops_printing(shell):
    shell.credential_plugin("login", code="while True: print('y' * 1000)")
    shell.config({"exec": {"apiVersion": V1BETA1, "command": "login"}})
    assert_error(shell.ask(), "limit of 1 MiB")


@pytest.mark.parametrize("policy, allowlist, allowed", [
    ("AllowAll", None, True), ("DenyAll", None, False), ("Allowlist", [], False), ("AllowAll", [{"name": "x"}], False),
    ("Allowlist", [{"command": "login"}], True), ("Allowlist", [{"name": "HOME/bin/login"}], True),
    ("Allowlist", [{"command": "other"}], False), ("Allowlist", [{"command": "HOME/bin/../bin/login"}], False)])
def test_the_kuberc_policy(shell, policy, allowlist, allowed):
    """kubectl learns this in 1.35, so the verdicts are those of its documented rules."""
    shell.credential_plugin("login")
    shell.config({"exec": {"apiVersion": V1BETA1, "command": "login"}})
    shell.write(".kube/kuberc", json.dumps({
        "apiVersion": "kubectl.config.k8s.io/v1beta1", "kind": "Preference", "credentialPluginPolicy": policy,
        "credentialPluginAllowlist": allowlist}).replace("HOME", str(shell.home)))
    result = shell.plugin.run(*ASK, env=shell.env)
    assert_right_answer(result) if allowed else assert_error(result, "kuberc")
    assert len(shell.calls()) == allowed
    assert_right_answer(shell.plugin.run(*ASK, env={**shell.env, "KUBERC": "off"}))


# The way to the server

def test_a_path_prefix_is_kept(shell):
    def rancher(request):
        if not request.target.startswith("/k8s/clusters/c-1/"):
            return Reply(404)
        request.target = request.target.removeprefix("/k8s/clusters/c-1")

    with FaultProxy(shell.plane, rancher) as proxy:
        shell.config(cluster={"server": f"{proxy.url}/k8s/clusters/c-1/"})
        assert shell.kubectl("get", "nodes").returncode == 0
        assert report_of(shell.ask())["kubernetesVersion"].startswith(shell.plane.minor)


def test_kubectl_proxy_needs_no_user_and_gets_no_credential(shell):
    command = [shell.plane.bin / "kubectl", "proxy", "--port=0", "--kubeconfig", shell.plane.viewer]
    with subprocess.Popen(command, env=shell.env, stdout=subprocess.PIPE, text=True) as proxy:
        try:
            shell.config({"token": "wrong"}, {"server": proxy.stdout.readline().split()[-1]})
            shell.both_work()
        finally:
            proxy.kill()


@pytest.mark.parametrize("proxy_url, variables, host, through", [
    ("http://me:p%40ss@PROXY", {"NO_PROXY": "*"}, "127.0.0.1", "me:p@ss@127.0.0.1"),
    ("socks5://PROXY", {}, "lab.test", "lab.test"),
    (None, {"HTTPS_PROXY": "PROXY", "https_proxy": "CLOSED", "NO_PROXY": ".lab.test,b.test"}, "lab.test", "lab.test"),
    (None, {"https_proxy": "http://PROXY", "HTTP_PROXY": "CLOSED"}, "lab.test", "lab.test"),
    (None, {"HTTPS_PROXY": "PROXY", "https_proxy": "PROXY", "ALL_PROXY": "PROXY"}, "127.0.0.1", None),
])
def test_proxies_are_chosen_as_go_chooses_them(shell, proxy_url, variables, host, through):
    with Tunnel(shell.plane.port) as tunnel:
        for name, value in variables.items():
            shell.env[name] = value.replace("PROXY", tunnel.address).replace("CLOSED", f"127.0.0.1:{free_port()}")
        shell.config(cluster={"server": f"https://{host}:{shell.plane.port}", "tls-server-name": "lab.test",
                              "proxy-url": proxy_url and proxy_url.replace("PROXY", tunnel.address)})
        shell.both_work()
    assert set(tunnel.asked) == ({through} if through else set())
    assert len(tunnel.asked) != 1


def test_a_dead_proxy_is_named_without_its_password(shell):
    shell.config(cluster={"proxy-url": f"http://me:viewer-token@127.0.0.1:{free_port()}"})
    shell.both_fail("through the proxy")


def test_verbose_output_shows_requests_and_no_credential(shell):
    shell.config()
    assert f"GET {shell.plane.server}/api/v1/nodes?limit=500 200" in shell.ask("-v", "6").stderr
    assert "Authorization: <masked>" in shell.ask("--v=9").stderr
