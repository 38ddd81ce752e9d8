"""The widget in JupyterLab, in Chromium. TESSERA_SCREENSHOT names a file for its picture."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

CELLS = [
    "import tessera\n"
    'sim = tessera.Simulation("gray-scott", preset="coral", parameters={"size": 224})\nsim',
    "sim.widget()",
    'print("kernel:", sim.steps, sim.parameters["feed"])',
]


@pytest.fixture
def notebook(tmp_path):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    content = {
        "cells": [cell | {"source": source} for source in CELLS],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    Path("try.ipynb").write_text(json.dumps(content))
    own = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ["CONFIG", "DATA", "RUNTIME"]}
    token = secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options, *offline],
        env=os.environ | own | {"JUPYTER_TOKEN": token},
    )
    try:
        while not (started := list(Path("RUNTIME").glob("jpserver-*.html"))):
            assert server.poll() is None
            time.sleep(0.2)
        address = json.loads(next(started[0].parent.glob("jpserver-*.json")).read_text())["url"]
        yield f"{address}lab/tree/try.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait()


def test_the_widget_plays_and_steers(notebook):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1600})
        page.set_default_timeout(60_000)
        page.on("console", lambda message: print(message.text))
        page.goto(notebook)
        expect(page.get_by_text("| Idle")).to_be_visible()

        def run_cell(index):
            page.locator(".jp-Cell .cm-content").nth(index).click()
            page.keyboard.press("Control+Enter")

        run_cell(0)
        expect(page.locator(".jp-RenderedImage img")).to_have_js_property("naturalWidth", 448)
        run_cell(1)
        widget = page.locator(".tessera")
        clock, picture = widget.locator(".clock"), widget.locator("img")
        expect(picture).to_have_js_property("naturalWidth", 224)
        at_first = picture.screenshot()

        widget.locator("[name=pace]").fill("1")
        widget.get_by_role("button", name="Step").click()
        expect(clock).to_have_text("step 1")
        widget.locator("[name=pace]").fill("500")
        widget.get_by_role("button", name="Play").click()
        expect(clock).to_have_text(re.compile(r"step ([3-9]\d{3}|\d{5,})"))
        widget.get_by_role("button", name="Pause").click()
        assert picture.screenshot() != at_first
        if "TESSERA_SCREENSHOT" in os.environ:
            widget.screenshot(path=os.environ["TESSERA_SCREENSHOT"])

        feed = widget.locator("[type=text][name=feed]")
        feed.fill("much")
        feed.press("Enter")
        expect(widget.locator(".problem")).to_contain_text("feed must be")
        widget.locator("[type=range][name=feed]").press("Home")
        expect(widget.locator(".problem")).to_have_text("")
        expect(feed).to_have_value("0")
        run_cell(2)
        expect(page.get_by_text(f"kernel: {clock.inner_text().split()[1]} 0.0")).to_be_visible()

        widget.get_by_role("button", name="Reset").click()
        expect(clock).to_have_text("step 0")
        assert picture.screenshot() == at_first
