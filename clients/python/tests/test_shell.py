"""The binary's shell sessions. Unlike the Rust tests, these run on every system."""

import json
import subprocess
import uuid

import pytest
from tabhand._connection import installed_program


@pytest.fixture
def run(program, tmp_path):
    session = uuid.uuid4().hex[:8]

    def run(*words):
        command = [program or installed_program(), *words, "--json", "--session", session]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, cwd=tmp_path, timeout=120, check=False).stdout)

    run.session = session
    yield run
    run("close")


def test_a_session_lasts_through_open_type_and_click(run, page, tmp_path):
    assert run("open", page)["title"] == "Greeter"
    assert run("type", "@e1", "Zoë")["ok"]
    assert "Hello Zoë" in run("click", "@e2")["text"]
    assert run("state", "save", "login.json")["ok"]
    assert json.loads((tmp_path / "login.json").read_text())["cookies"] == []
    assert run.session in run("sessions")["sessions"]
    assert run("close")["text"] == f"closed session {run.session}"
    assert run.session not in run("sessions")["sessions"]
