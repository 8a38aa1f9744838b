"""TLS with PEM in memory, on a system that can run no control plane. The program is the one in WHY_PENDING_BIN."""
import base64
import json
import os
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lab.credentials import make_authority, make_client_certificate, make_server_certificate, write_kubeconfig
from lab.small_cluster import assert_error


class RefuseByName(BaseHTTPRequestHandler):
    """Refuses each request with a message that has the name in the client's certificate."""

    def do_GET(self):
        subject = dict(name[0] for name in self.connection.getpeercert()["subject"])
        body = json.dumps({"kind": "Status", "message": f"refused-{subject['commonName']}"}).encode()
        self.send_response(401)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def ask(plugin, tmp_path):
    """Asks a server whose authority is tmp_path/authority.crt, and trusts `authority`, or else the system's."""
    make_authority(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*make_server_certificate(tmp_path))
    context.load_verify_locations(tmp_path / "authority.crt")
    context.verify_mode = ssl.CERT_REQUIRED
    certificate, key = (base64.b64encode(path.read_bytes()).decode()
                        for path in make_client_certificate(tmp_path, "ada", "people"))

    def run(authority=None):
        config = write_kubeconfig(tmp_path / "config", f"https://127.0.0.1:{server.server_port}", authority,
                                  {"client-certificate-data": certificate, "client-key-data": key})
        return plugin.run("-A", "--kubeconfig", config)

    with ThreadingHTTPServer(("127.0.0.1", 0), RefuseByName) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield run
        server.shutdown()


def test_the_server_is_trusted_and_sees_the_client_certificate(ask, tmp_path):
    assert_error(ask(tmp_path / "authority.crt"), "refused-ada")


def test_another_authority_is_not_trusted(ask, tmp_path):
    (tmp_path / "other").mkdir()
    assert_error(ask(make_authority(tmp_path / "other")[0]), "not trusted")


def test_an_authority_that_the_system_lacks_is_not_trusted(ask):
    assert_error(ask(), "not trusted")


@pytest.mark.skipif(sys.platform != "darwin" or "GITHUB_ACTIONS" not in os.environ,
                    reason="it adds a root to the keychain, so it needs a Mac that is thrown away")
def test_without_an_authority_the_keychain_of_macos_counts(ask, tmp_path):
    subprocess.run(["sudo", "security", "add-trusted-cert", "-d", "-r", "trustRoot",
                    "-k", "/Library/Keychains/System.keychain", tmp_path / "authority.crt"], check=True, timeout=60)
    assert_error(ask(), "refused-ada")
