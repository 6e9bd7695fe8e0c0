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
from joserfc import jws, jwt
from joserfc.jwk import ECKey
from joserfc.registry import HeaderParameter

CLIENT_ID, CLIENT_SECRET = "gradepath", "a-secret-for-tests"


class Provider(ThreadingHTTPServer):
    """Set `claims` to say who signs in next, `faults` to spoil their ID token, or `signer` to forge it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        # Another name than the app's, so that the way back is a cross-site one.
        self.url = f"http://localhost:{self.server_port}"
        self.key = self.signer = ECKey.generate_key("P-256", {"kid": "1"})
        self.claims = {}
        self.faults = {}
        self.headers = {}  # Added to the ID token's own.
        self.only_in_user_info = {"student_id"}  # As with many real providers.
        self.user_info_status = 200
        self.asked = {}
        self.settings = {
            "GRADEPATH_OIDC_ISSUER": self.url,
            "GRADEPATH_OIDC_CLIENT_ID": CLIENT_ID,
            "GRADEPATH_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if url.path == "/authorize":
            asked, code = dict(parse_qsl(url.query)), secrets.token_hex()
            provider.asked[code] = asked
            back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            # Like a real provider, it waves a browser that it knows through, unless told to ask.
            if "known=1" in self.headers.get("cookie", "") and asked.get("prompt") != "login":
                self.answer("", 303, location=back)
            else:
                self.answer(f'<a href="{back}">Allow</a>', kind="text/html", **{"set-cookie": "known=1"})
        elif url.path == "/keys":
            self.answer({"keys": [provider.key.as_dict(private=False)]})
        elif url.path == "/userinfo" and self.headers["authorization"] == "Bearer access":
            self.answer(provider.claims, provider.user_info_status)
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
        claims["auth_time"] = now
        claims |= {
            name: value for name, value in provider.claims.items() if name not in provider.only_in_user_info
        }
        known_headers = {name: HeaderParameter(name, lambda _: None) for name in provider.headers}
        registry = jws.JWSRegistry(known_headers, algorithms=["ES256"])
        headers = {"alg": "ES256", "kid": "1"} | provider.headers
        token = jwt.encode(headers, claims | provider.faults, provider.signer, registry=registry)
        self.answer({"access_token": "access", "token_type": "Bearer", "id_token": token})

    def answer(self, body, status=200, kind="application/json", **headers):
        self.send_response(status)
        self.send_header("content-type", kind)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
