"""The first use of a hub backbone, in real processes, against a stand-in hub on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

CONTENT = bytes(range(256)) * 4096
SHA256 = hashlib.sha256(CONTENT).hexdigest()
READ = f"""
import sys
from dotcount import DotcountError
from dotcount.core.hub import HubFile
try:
    print(len(HubFile("someone/backbone", "model.safetensors", "{SHA256}", 1).read()))
except DotcountError as error:
    sys.exit(str(error))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", f'"{SHA256}"')
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.content[:1000])
        if "model.safetensors" in self.path:
            self.server.started.set()
            self.server.may_finish.wait(60)
        self.wfile.write(self.server.content[1000:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.status, server.content = 200, CONTENT
    server.started, server.may_finish = threading.Event(), threading.Event()
    server.may_finish.set()
    server.handle_error = lambda *_: None  # A reader is killed on purpose.
    environment = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "0",
    }
    server.reader = lambda: subprocess.Popen(
        [sys.executable, "-c", READ],
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def succeeds(process):
    return process.communicate()[0].strip() == str(len(CONTENT))


def test_a_killed_download_does_not_spoil_the_next(hub):
    hub.may_finish.clear()
    first = hub.reader()
    assert hub.started.wait(60)
    first.kill()
    first.communicate()
    hub.may_finish.set()
    assert succeeds(hub.reader())


def test_two_first_uses_at_once_both_succeed_and_the_next_needs_no_hub(hub):
    assert all(map(succeeds, [hub.reader(), hub.reader()]))
    hub.status = 404
    assert succeeds(hub.reader())


def test_a_wrong_download_is_refused_and_replaced_later(hub):
    hub.content = CONTENT[::-1]
    assert "not the file that the model was trained with" in hub.reader().communicate()[1]
    hub.content = CONTENT
    assert succeeds(hub.reader())


def test_a_backbone_that_cannot_be_downloaded_gets_one_line_with_the_fix(hub):
    hub.status = 404
    (line,) = hub.reader().communicate()[1].splitlines()
    assert "cannot be downloaded" in line
    assert "models fetch" in line
