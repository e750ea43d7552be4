import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fleet import Service, free_port

ROOT = Path(__file__).parents[2]
PROGRAM = Path(os.environ["TABHAND_TEST_PROGRAM"])


@pytest.fixture
def shop(tmp_path_factory):
    port = free_port()
    service = Service(
        [sys.executable, ROOT / "examples/shop.py", str(port)], port, tmp_path_factory.mktemp("shop") / "log"
    )
    yield f"http://localhost:{port}"
    service.stop()


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory of a user who has installed this build's packages."""
    modules = tmp_path / "node_modules"
    shutil.copytree(ROOT / "clients/typescript", modules / "tabhand")
    binary = (
        modules
        / subprocess.check_output(["node", "-p", "`tabhand-${process.platform}-${process.arch}`"], text=True).strip()
    )
    binary.mkdir()
    (binary / "tabhand").symlink_to(PROGRAM)
    for name in ["openai", "zod"]:
        (modules / name).symlink_to(ROOT / "node_modules" / name)
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("tests", "*.toml"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(binary), os.path.dirname(sys.executable), os.environ["PATH"]]))
    monkeypatch.chdir(tmp_path)
    return tmp_path
