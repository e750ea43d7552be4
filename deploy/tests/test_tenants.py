"""One tenant tries every tool, id and address against another's tasks, files, secrets, jobs and journal."""

import random
import re

import pytest
from conftest import Session, fetch, post
from tabhand import Browser, TabhandError

ADA, EVE, OPERATOR = "ada" * 8, "eve" * 8, "operator" * 3
CONFIG = """
jobs.dir = "jobs"
journal.dir = "journal"
downloads.dir = "downloads"
policy.upload_dirs = ["."]
mcp.max_file_megabytes = 1
tenants.ada = {{ token_env = "ADA", profile = "ada" }}
tenants.eve = {{ token_env = "EVE", max_tasks = 3 }}
[profiles.ada]
secrets.password = {{ env = "PASSWORD", origins = ["{shop}"] }}
"""


def test_a_tenant_gets_nothing_of_anothers(shop, start, tmp_path):
    (tmp_path / "server.toml").write_text(CONFIG.format(shop=shop.url))
    env = {"TABHAND_CONFIG": "server.toml", "TABHAND_STATE_STORE": "store", "TABHAND_MCP_TOKEN": OPERATOR}
    url = start(ADA=ADA, EVE=EVE, PASSWORD="private-password", TABHAND_TIMEOUTS_TARGET="0s", **env).url
    task = Browser.connect(url, ADA).task()
    shop.log_in(task, "private", "{{password}}")
    task.job("private_job", save="Logs in")
    task.navigate(f"{shop.url}/account")
    handle = task._link._tasks[task._name].id
    script = {"name": "browser_script", "arguments": {"code": "await click('link \"Export\"'); await wait()"}}
    file = re.search(r'tabhand://[^"]+', post(url, ADA, "tools/call", script, handle))[0]
    assert "blob" in post(url, ADA, "resources/read", {"uri": file})
    session = Session(url, ADA)
    session.log_in(shop, "private")
    link = re.search(r"http://[\w.:/-]+", session.call("handover", reason="private"))[0]
    paths = [str(it) for it in tmp_path.rglob("*") if it.is_file() and it.suffix != ".log"]
    assert all(any(f"/{folder}/ada/" in it for it in paths) for folder in ["jobs", "journal", "downloads"])

    eve = Browser.connect(url, EVE)
    own = eve.task()
    own.navigate(f"{shop.url}/account")
    ids = [handle, session.id, f"session {session.id}", f"../{handle}", "", "default"]
    values = {
        "task_id": ids,
        "url": [link, f"{shop.url}/account", url, url.replace("mcp", "metrics"), *(f"file://{it}" for it in paths)],
        "ref": ['label "File"', "e1"],
        "paths": paths,
        "file": [*paths, "orders.csv", "../ada/orders.csv"],
        "name": ["private_job", "../ada/private_job", "ada/private_job"],
        "text": ["{{password}}"],
        "expression": ["document.cookie", f"fetch('{link}').then((it) => it.text())"],
        "code": ["return await network()", "return await read({file: 'orders.csv'})"],
    }
    chance, told = random.Random(35), []

    def hear(text, given):
        # What it sent itself may be quoted back.
        told.append(text)
        assert not re.search('(?<![/"])private(?!_job)', text), (given, text)

    for tool in own.tools * 4:
        if tool.name in ("browser_handover", "browser_wait"):
            continue
        names = tool.parameters["properties"]
        given = {name: chance.choice(values[name]) for name in values if name in names}
        for task_id, named in [(chance.choice(ids), None), (None, handle), (None, own._link._tasks[own._name].id)]:
            if task_id is None or tool.name not in ("browser_navigate", "browser_script", "browser_job"):
                hear(
                    post(
                        url, EVE, "tools/call", {"name": tool.name, "arguments": {**given, "task_id": task_id}}, named
                    ),
                    given,
                )
    own.navigate(f"{shop.url}/account")
    for path in paths:
        with pytest.raises(TabhandError) as refused:
            own.call("browser_upload", {"ref": 'label "File"', "paths": [path]})
        assert refused.value.kind == "forbidden" or path.endswith("server.toml"), path
    for refused, why in [
        (lambda: own.navigate(link), "no task may reach"),
        (lambda: own.job("private_job"), "no job"),
        (lambda: own.save_state("a"), "gives no logins"),
    ]:
        with pytest.raises(TabhandError, match=why):
            refused()
    for name in ["save_state", "save_har", "load_state", "text", "run_flow", "start_recording"]:
        assert "no such task" in post(
            url, EVE, "tabhand/command", {"name": name, "arguments": {"file": paths[0]}}, handle
        )
    assert "no such file" in post(url, EVE, "resources/read", {"uri": file})
    post(url, EVE, "tabhand/close_task", {}, handle)
    session.token = EVE
    assert "Session not found" in session.call("snapshot")
    assert fetch(url.replace("mcp", "metrics"), EVE)[0] == 401

    assert "Hello private" in task.snapshot().text and sum("Hello nobody" in it for it in told) > 1
    metrics = fetch(url.replace("mcp", "metrics"), OPERATOR)[1]
    assert 'tabhand_tasks{tenant="ada"} 2' in metrics and re.search(
        r'browser_memory_bytes{tenant="eve"} \d{8}', metrics
    )
    (tmp_path / "large").write_bytes(b"0" * (2 << 20))
    with pytest.raises(TabhandError, match="mcp.max_file_megabytes"):
        own.upload('label "File"', tmp_path / "large")
