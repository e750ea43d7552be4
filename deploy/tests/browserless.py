"""A real self-hosted Browserless. Only `scripts/browserless-test` runs this, since it installs that server."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM
from fleet import Service, free_port
from tabhand import Browser, TabhandError

MODULES = Path.home() / ".cache/tabhand/browserless/node_modules"


def test_it_serves_a_task_and_its_limits_are_named(shop, stack, tmp_path):
    port = free_port()
    env = {"HOST": "127.0.0.1", "PORT": str(port), "CONCURRENT": "1", "QUEUED": "0", "TIMEOUT": "15000"}
    env["PLAYWRIGHT_BROWSERS_PATH"] = str(tmp_path)
    # It takes the browser from where Playwright would have put one.
    ask = ["node", "-p", "require('playwright-core').chromium.executablePath()"]
    browser = Path(subprocess.check_output(ask, cwd=MODULES, env=os.environ | env, text=True).strip())
    browser.parent.mkdir(parents=True)
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    browser.write_text(f'#!/bin/sh\nexec {shutil.which("chromium")} "{rules}" "$@"\n')
    browser.chmod(0o755)
    start = ["node", MODULES / "@browserless.io/browserless/build/index.js"]
    # It reads its packages' versions from its working directory.
    (tmp_path / "node_modules").symlink_to(MODULES)
    (tmp_path / "package.json").symlink_to(MODULES / "@browserless.io/browserless/package.json")
    stack.callback(Service(start, port, tmp_path / "log", env).stop)

    settings = {"backend": "cloud", "cloud.provider": "browserless", "cloud.base_url": f"http://127.0.0.1:{port}"}
    with Browser(settings, program=PROGRAM) as browser:
        task = browser.task()
        shop.log_in(task, "ada")
        with pytest.raises(TabhandError) as full:
            browser.task().navigate(shop.url)
        assert full.value.kind == "limit", full.value
        with pytest.raises(TabhandError):
            task.wait("never", timeout=30)
        again = task.navigate(f"{shop.url}/account").text
        assert "cloud.session_timeout" in again and "Hello ada" in again, again
