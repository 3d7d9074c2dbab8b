"""A real JupyterLab or marimo in a real Chromium, for the lab's tests, picture and benchmark."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
from helpers import wait_for
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000  # milliseconds
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
QUIET_JUPYTER = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
expect.set_options(timeout=PATIENCE)


class Notebook:
    """One notebook, open on a page of its own."""

    def __init__(self, page, path):
        self.page, self.path = page, path

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def cell(self, number):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(number)

    @property
    def active_cell(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex")

    def start(self, number, source=None):
        """Starts a cell, perhaps with a new source, and does not wait for it."""
        script = """([number, source]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = number;
            if (source !== null) notebook.activeCell.model.sharedModel.setSource(source);
            window.cellIsDone = jupyterapp.commands.execute("notebook:run-cell");
        }"""
        self.page.evaluate(script, [number, source])

    def finish(self, number):
        """Waits for the cell that was started, and returns what it printed."""
        script = """async (number) => {
            await window.cellIsDone;
            return jupyterapp.shell.currentWidget.content.widgets[number].model.outputs.toJSON();
        }"""
        outputs = self.page.evaluate(script, number)
        assert not [each for each in outputs if each["output_type"] == "error"], outputs
        return "".join("".join(each.get("text", "")) for each in outputs).strip()

    def run(self, number, source=None):
        self.start(number, source)
        return self.finish(number)

    def lab(self, number, source=None):
        """Runs a cell, and returns the lab that it shows."""
        self.run(number, source)
        lab = self.cell(number).locator(".fq-lab")
        expect(lab.locator("canvas[data-frame]")).to_be_visible()
        return lab

    def wait_for_kernel(self):
        self.page.wait_for_function(
            """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
                ?.status === "idle" """
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM
        )


@contextmanager
def serving(arguments, folder, variables):
    """Runs a module as a server, and yields the file that it prints to."""
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-u", "-m", *arguments],
            cwd=folder,
            env=os.environ | variables,
            stdout=log,
            stderr=log,
        )
    try:
        yield folder / "server.log"
    finally:
        server.terminate()
        server.wait()


@contextmanager
def marimo(folder, browser, cells):
    """Yields a page on which marimo's editor has run some cells, each a function's source."""
    (folder / "app.py").write_text(
        "import marimo\napp = marimo.App()\n" + "".join(f"\n@app.cell\n{x}\n" for x in cells)
    )
    (folder / ".marimo.toml").write_text("[runtime]\nauto_instantiate = true\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex(16)
    arguments = ["marimo", "edit", "app.py", "--headless", "--skip-update-check", f"--port={port}"]
    homes = {f"XDG_{each}_HOME": str(folder) for each in ("CONFIG", "CACHE", "STATE")}
    with serving([*arguments, f"--token-password={token}"], folder, homes) as log:
        wait_for(lambda: "URL" in log.read_text())
        with browser.new_page(viewport={"width": 1240, "height": 1400}) as page:
            page.set_default_timeout(PATIENCE)
            here = f"http://127.0.0.1:{port}/"
            page.route(lambda url: url.startswith("http") and here not in url, lambda x: x.abort())
            page.goto(f"{here}?access_token={token}")
            yield page


@contextmanager
def jupyterlab(folder, browser):
    """Yields a function that opens a new notebook with some cells."""
    folder, token = Path(folder), secrets.token_hex(16)

    def set_up(plugin, settings):
        path = folder / f"settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))

    for plugin, settings in SETTINGS.items():
        set_up(plugin, settings)
    homes = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
    }
    variables = {name: str(folder / home) for name, home in homes.items()}
    with serving(["jupyterlab", *QUIET_JUPYTER], folder, variables | {"JUPYTER_TOKEN": token}):
        wait_for(lambda: list(folder.glob("runtime/jpserver-*-open.html")))
        port = json.loads(next(folder.glob("runtime/jpserver-*.json")).read_text())["port"]

        def opened(name, sources, width=1240, height=1100, subshells="disabled"):
            set_up("apputils-extension/kernels-settings", {"commsOverSubshells": subshells})
            path = folder / f"{name}.ipynb"
            notebook = nbformat.v4.new_notebook()
            notebook.cells = [nbformat.v4.new_code_cell(each) for each in sources]
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, path)
            page = browser.new_page(viewport={"width": width, "height": height})
            page.set_default_timeout(PATIENCE)
            page.goto(f"http://127.0.0.1:{port}/doc/tree/{path.name}?token={token}")
            found = Notebook(page, path)
            found.wait_for_kernel()
            page.evaluate("jupyterapp.shell.collapseLeft()")
            return found

        yield opened
