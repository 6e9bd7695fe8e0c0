"""A real nginx with TLS on loopback, configured by the very block that the manual prints."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness.servers import wait_until

NOT_AVAILABLE = "nginx or openssl is not installed"
HOST = "gradepath.localhost"  # Browsers take every such name for this machine.

_MANUAL = Path(__file__).parents[1] / "docs" / "deployment.md"
# One process, with all of its files in one folder, needs no rights.
_SURROUNDINGS = """
daemon off;
master_process off;
pid nginx.pid;
error_log error.log warn;
events {}
http {
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include site.conf;
}
"""


def is_available():
    return bool(_nginx() and shutil.which("openssl"))


def _nginx():
    """Debian keeps it off an ordinary user's PATH."""
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@contextmanager
def proxy(folder, port, server_port):
    """Serves https://HOST:port, with a self-signed certificate. Gives the path of nginx's log."""
    folder.mkdir()
    certificate = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={HOST}"
    files = "-out gradepath.pem -keyout gradepath.key"
    subprocess.run(
        ["openssl", *certificate.split(), *files.split()], cwd=folder, check=True, capture_output=True
    )
    (folder / "site.conf").write_text(_site(folder, port, server_port))
    (folder / "nginx.conf").write_text(_SURROUNDINGS)
    with subprocess.Popen([_nginx(), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or _is_listening(port))
            assert process.poll() is None, (folder / "error.log").read_text()
            yield folder / "error.log"
        finally:
            process.terminate()


def _site(folder, port, server_port):
    site = re.search(r"```nginx\n(.*?)```", _MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    for printed, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "gradepath.example.edu": HOST,
        "/etc/ssl": str(folder),
        "127.0.0.1:8501": f"127.0.0.1:{server_port}",
    }.items():
        assert printed in site, f"the manual no longer says {printed}"
        site = site.replace(printed, ours)
    return site


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
