"""Each template, opened and queued in a real browser. Screenshots go to out/screenshots."""

import json
import shutil
from contextlib import contextmanager

import pytest
from comfyui_server import PACK_NAME
from playwright.sync_api import sync_playwright
from support import ROOT, frames_of, require

TEMPLATES = sorted((ROOT / "workflows").glob("*.json"))
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LISTEN = """() => {
    for (const name of ["execution_success", "execution_error"])
        window.app.api.addEventListener(name, (event) => (window.finishedJob = event.detail.prompt_id));
}"""


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@contextmanager
def opened(template, server, browser):
    server.call("/api/settings", {"Comfy.TutorialCompleted": True})
    with browser.new_context(viewport={"width": 1600, "height": 1000}) as context:
        context.route(lambda url: not url.startswith((server.url, "blob:", "data:")), lambda route: route.abort())
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.goto(f"{server.url}/?template={template.stem}&source={PACK_NAME}")
        page.wait_for_function("window.app?.graph?.nodes?.some((node) => node.type.startsWith('MotionFormer'))")
        yield page


def test_a_version_1_workflow_opens_with_its_settings(server, browser):
    workflow = json.loads((ROOT / "tests/stored/workflow_v1.json").read_text())
    (saved,) = (node for node in workflow["nodes"] if node["type"] == "MotionFormerAnimate")
    saved["widgets_values"] = ["walk", "small", False, 2, 1, True, 0.5]
    with opened(TEMPLATES[0], server, browser) as page:
        page.evaluate("(workflow) => window.app.loadGraphData(workflow)", workflow)
        inputs = page.evaluate("window.app.graphToPrompt()")["output"][str(saved["id"])]["inputs"]
    names = ["motion", "model", "retarget", "person", "source_person", "widen", "shadow", "scale"]
    assert [inputs[name] for name in names] == [*saved["widgets_values"], 0]


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda path: path.stem)
def test_the_template_opens_runs_and_gives_a_picture(template, server, browser, request):
    if "actor" in template.stem:
        request.getfixturevalue("server_with_actor")
    nodes = json.loads(template.read_text())["nodes"]
    assert template.with_suffix(".jpg").exists() and any(node["type"] == "MarkdownNote" for node in nodes)
    with opened(template, server, browser) as page:
        page.evaluate(LISTEN)
        page.get_by_test_id("queue-button").click()
        outputs = server.wait(page.wait_for_function("window.finishedJob").json_value())
        page.wait_for_timeout(1000)
        page.screenshot(path=ROOT / f"out/screenshots/{template.stem}.png")
    for node in nodes:
        if "Save" in node["type"] or "Preview" in node["type"]:
            frames = [frame for path in server.files(outputs[str(node["id"])])[::12] for frame in frames_of(path)]
            assert frames[0].std() > 5, node["type"]
            assert len(frames) == 1 or any((frame != frames[0]).mean() > 0.005 for frame in frames), node["type"]
