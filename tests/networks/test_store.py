import base64
import hashlib
import json
import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import command, python

from motion_core.errors import MotionError
from motion_core.motionformer.network import load_motionformer
from motion_core.parsing.parser import load_parser
from motion_core.weights import store
from motion_core.weights.checkpoint import load_checkpoint, save_checkpoint

SMALL = store.SHIPPED_FOLDER / "small.safetensors"
COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    """As much of the hub's API as publishing and downloading use."""

    def log_message(self, *_):
        pass

    def answer(self, status, content=b"", **headers):
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(content)}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content * (self.command != "HEAD"))

    def do_GET(self):
        self.server.requests += 1
        if (content := self.server.files.get(self.path.split("/")[-1])) is None or "/artist/model/" not in self.path:
            return self.answer(404, X_Error_Code="RepoNotFound")
        return self.answer(200, content, X_Repo_Commit=COMMIT, ETag=hashlib.sha1(content).hexdigest())

    do_HEAD = do_GET  # noqa: N815

    def do_POST(self):
        body, url = self.rfile.read(int(self.headers["Content-Length"])), f"http://{self.headers['Host']}/artist/model"
        reply = {"url": url, "commitUrl": f"{url}/commit/{COMMIT}", "commitOid": COMMIT}
        if "/preupload/" in self.path:
            reply = {
                "files": [
                    {"path": file["path"], "uploadMode": "regular", "shouldIgnore": False}
                    for file in json.loads(body)["files"]
                ]
            }
        elif "/commit/" in self.path:
            entries = [entry["value"] for entry in map(json.loads, body.splitlines()) if entry["key"] == "file"]
            self.server.files |= {entry["path"]: base64.b64decode(entry["content"]) for entry in entries}
        elif self.path.endswith("/create"):
            self.server.created = json.loads(body)
        self.answer(200, json.dumps(reply).encode())


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.requests = {}, 0
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "HF_TOKEN": "test",
        }
        server.environment = os.environ | settings | {"HF_HUB_DISABLE_XET": "1", "HF_HUB_ETAG_TIMEOUT": "10"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_publish_then_load_then_load_offline(hub):
    published = command("publish", SMALL, "artist/model", module="train", env=hub.environment)
    assert published.returncode == 0, published.stderr
    assert (
        hub.files["motionformer.safetensors"] == SMALL.read_bytes()
        and hub.files["README.md"] == SMALL.with_suffix(".md").read_bytes()
    )
    assert hub.created.get("private") or hub.created.get("visibility") == "private"

    def resolve(name, **more):
        code = "from motion_core.weights.store import checkpoint_file\n"
        code += f"print(checkpoint_file({name!r}, 'motionformer').stat().st_size)"
        return python("-c", code, env=hub.environment | more)

    assert resolve("artist/model").stdout.strip() == str(SMALL.stat().st_size)
    asked = hub.requests
    assert resolve("small", MOTIONFORMER_REPOSITORY="artist/model").returncode == 0 and hub.requests == asked
    assert "nobody/model/motionformer.safetensors could not be downloaded" in resolve("nobody/model").stderr


def test_the_users_folder_comes_first(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONFORMER_MODELS", str(tmp_path))
    for name in ("small.safetensors", "pose_detection.tflite"):
        (tmp_path / name).write_text("x")
    assert (
        store.checkpoint_file("small", "motionformer").parent
        == store.blazepose_file("pose_detection.tflite").parent
        == tmp_path
    )
    with pytest.raises(MotionError, match=r"small\.safetensors: "):  # and never the shipped one in its place
        load_motionformer("small")


def test_a_failed_download_names_file_origin_and_folder(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_INDEX_URL", hub.environment["HF_ENDPOINT"])
    with pytest.raises(MotionError, match=rf"pose_detection\.tflite could not.*mediapipe-assets.*{tmp_path}"):
        store.blazepose_file("pose_detection.tflite")


def test_wrong_kinds_and_absurd_configs_are_refused(tmp_path):
    with pytest.raises(MotionError, match="wrong kind of checkpoint: motionformer, not parser"):
        load_parser(SMALL)
    checkpoint = load_checkpoint(SMALL)
    save_checkpoint(replace(checkpoint, config=checkpoint.config | {"width": 10**6}), tmp_path / "huge.safetensors")
    with pytest.raises(MotionError, match=r"huge\.safetensors: .*sizes"):
        load_motionformer(tmp_path / "huge.safetensors")


def test_the_shipped_checkpoints_are_small_and_have_cards():
    sizes = {
        path.stem: path.stat().st_size / 1e6
        for path in store.SHIPPED_FOLDER.glob("*.safetensors")
        if path.with_suffix(".md").exists()
    }
    assert sizes["parser"] <= 15 and sizes["small"] <= 10
