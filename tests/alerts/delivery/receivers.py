"""Real receivers on loopback."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.controller import Controller

from tests.services import free_port, program, running


@contextmanager
def webhook(tls=None):
    """Keeps each request in `requests`, answers with `status`, and hangs while `gate` is clear."""
    hook = SimpleNamespace(requests=[], status=200, gate=threading.Event(), arrived=threading.Semaphore(0))
    hook.gate.set()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            hook.gate.wait()
            hook.requests.append(
                SimpleNamespace(path=self.path, headers=self.headers, body=body, json=json.loads(body))
            )
            hook.arrived.release()
            self.send_response(hook.status)
            self.send_header("Content-Length", "0")
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client that hangs up is part of some tests
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        hook.address = f"127.0.0.1:{server.server_port}"
        hook.url = f"http{'s' if tls else ''}://{hook.address}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hook
        finally:
            hook.gate.set()
            server.shutdown()


@contextmanager
def mail_server(port):
    """Gives the list of (recipients, message) that it fills."""
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            received.append(
                (envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default))
            )
            return "250 OK"

    controller = Controller(Handler(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    controller.start()
    try:
        yield received
    finally:
        controller.stop()


@contextmanager
def alertmanager(folder, config, port=None):
    """Prometheus Alertmanager with this configuration, and nothing remembered. Gives its address."""
    port = port or free_port()
    folder.mkdir()
    (folder / "alertmanager.yml").write_text(config)
    argv = [
        program("prometheus-alertmanager"),
        f"--config.file={folder / 'alertmanager.yml'}",
        f"--storage.path={folder}",
        f"--web.listen-address=127.0.0.1:{port}",
        "--cluster.listen-address=",
    ]
    with running(argv, port, log=folder / "log"):
        yield f"http://127.0.0.1:{port}"
