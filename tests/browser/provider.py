"""A small OpenID Connect provider. It checks the client's secret and PKCE, as a real one does."""

import json
import secrets
import time
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import ECKey

CLIENT_ID, CLIENT_SECRET = "gradepath", "a-secret-for-tests"


class Provider(ThreadingHTTPServer):
    """Set `claims` to say who signs in next, `faults` to spoil their ID token, or `signer` to forge it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        # Another name than the app's, so that the way back is a cross-site one.
        self.url = f"http://localhost:{self.server_port}"
        self.key = self.signer = ECKey.generate_key("P-256", {"kid": "1"})
        self.claims, self.faults, self.asked = {}, {}, {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if url.path == "/authorize":
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex()
            provider.asked[code] = asked
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            self.answer(f'<a href="{back}">Allow</a>', kind="text/html")
        elif url.path == "/keys":
            self.answer({"keys": [provider.key.as_dict(private=False)]})
        elif url.path == "/userinfo" and self.headers["authorization"] == "Bearer access":
            self.answer(provider.claims)
        else:
            paths = {"authorization_endpoint": "authorize", "token_endpoint": "token"}
            paths |= {"jwks_uri": "keys", "userinfo_endpoint": "userinfo"}
            self.answer(
                {"issuer": provider.url} | {name: f"{provider.url}/{path}" for name, path in paths.items()}
            )

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))
        asked = provider.asked.pop(form["code"])
        secret = b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        sent = (
            self.headers["authorization"],
            create_s256_code_challenge(form["code_verifier"]),
            form["redirect_uri"],
        )
        if sent != (f"Basic {secret}", asked["code_challenge"], asked["redirect_uri"]):
            self.answer({"error": "invalid_grant"}, 400)
            return
        now = int(time.time())
        claims = {"iss": provider.url, "aud": CLIENT_ID, "iat": now, "exp": now + 60, "nonce": asked["nonce"]}
        # The student ID is only at /userinfo, as with many real providers.
        claims |= {name: value for name, value in provider.claims.items() if name != "student_id"}
        token = jwt.encode({"alg": "ES256", "kid": "1"}, claims | provider.faults, provider.signer)
        self.answer({"access_token": "access", "token_type": "Bearer", "id_token": token})

    def answer(self, body, status=200, kind="application/json"):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        Thread(target=provider.serve_forever, daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
