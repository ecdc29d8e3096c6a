import shutil

import pytest
from comfyui_server import CHECKOUT, Server
from support import ROOT, require


@pytest.fixture(scope="session")
def server(tmp_path_factory, photo, dance_video):
    require((CHECKOUT / "main.py").exists(), "needs ComfyUI, which `make test` fetches")
    running = Server(tmp_path_factory.mktemp("comfyui"))
    for file in (photo, dance_video, ROOT / "sample/scene.png"):
        shutil.copy(file, running.input)
    with running:
        yield running


@pytest.fixture(scope="session")
def server_with_actor(server, actor_file):
    shutil.copy(actor_file, server.models / "actor.safetensors")
    return server
