"""A real browser on the console's page, for its benchmark and its tests."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from promptdt_ros.errors import SettingsError
from promptdt_ros.nodes.client import Client

LAPTOP: Any = {"width": 1280, "height": 720}


@contextmanager
def chromium() -> Iterator[Browser]:
    """Headless, and at a lower priority than the robot's nodes, since it draws on the CPU."""
    if not (program := shutil.which("chromium")):
        raise SettingsError("chromium is not on PATH: install it, as with apt install chromium")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        script = Path(folder) / "chromium"
        script.write_text(f'#!/bin/sh\nexec nice -n 10 {shlex.quote(program)} "$@"\n')
        script.chmod(0o700)
        with playwright.chromium.launch(executable_path=script) as browser:
            yield browser


def printed_address(client: Client, log: Path) -> str:
    """Wait for a console to print its address into `log`."""
    client.wait(lambda: "http://" in log.read_text(), "the console's address", 60)
    return re.findall(r"http://\S+", log.read_text())[0]
