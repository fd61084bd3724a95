"""The service on a free loopback port, in a thread or as `pqrig serve`."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import uvicorn
from fastapi.routing import iter_route_contexts

from pqrig_service.app import make_app
from pqrig_service.gate import Access

PQRIG = Path(sys.executable).with_name("pqrig")
PRIVATE = Access(reads_need_token=False, shows_imported_values=True)


def client_for(url):
    return httpx.Client(base_url=url, trust_env=False, timeout=60)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@contextmanager
def serving(store, access=PRIVATE):
    config = uvicorn.Config(make_app(store, access), log_level="error", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with client_for(url) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serve_command(*options, port=0, **popen):
    """Yields the process and its URL."""
    command = [PQRIG, "serve", "--port", str(port), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **popen) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield process, url
        finally:
            process.kill()


def every_route(method):
    """Paths of the API and of the pages, which the OpenAPI document leaves out."""
    routes = iter_route_contexts(make_app(SimpleNamespace(database=None), PRIVATE).routes)
    return [route.path for route in routes if method in (route.methods or ())]


def url_of(client):
    return str(client.base_url).rstrip("/")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
