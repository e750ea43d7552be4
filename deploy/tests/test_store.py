import re
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import fetch, post
from fleet import redis
from tabhand import Browser, Secret, TabhandError


def until(holds):
    limit = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < limit
        time.sleep(0.05)


def test_a_restart_lets_a_payment_end_and_keeps_the_login_and_the_limits(shop, start, tmp_path):
    server = start(TABHAND_STATE_STORE=str(tmp_path / "store"), TABHAND_TIMEOUTS_SETTLE="15s")
    browser = Browser.connect(server.url)
    task = browser.task({"policy.private": [shop.url]}, secrets={"password": Secret("open sesame", [shop.url])})
    shop.log_in(task, "adalovelace", "{{password}}")
    task.navigate(f"{shop.url}/account?1")
    shop.is_open.clear()
    with ThreadPoolExecutor() as pool:
        paying = pool.submit(task.click, 'button "Pay"')
        assert shop.arrived.acquire(timeout=60)
        server.process.terminate()
        until(lambda: fetch(server.url.replace("mcp", "ready"))[0] == 503)
        shop.is_open.set()
        assert "Paid" in paying.result().text
    assert server.process.wait() == 143
    stored = b"".join(file.name.encode() + file.read_bytes() for file in (tmp_path / "store").iterdir())
    assert not re.search(rb"adalovelace|sesame|account|t_[0-9a-f]{32}", stored)

    server.start()
    with pytest.raises(TabhandError, match="(?s)taken it over.*no page"):
        task.exists('button "Pay"')
    with pytest.raises(TabhandError, match="has been on a private site"):
        task.navigate(shop.url.replace("127.0.0.1", "localhost"))
    assert "Hello adalovelace" in task.navigate(f"{shop.url}/account").text
    with pytest.raises(TabhandError) as stale:
        task.click("e1")
    assert stale.value.kind == "stale"
    with pytest.raises(TabhandError) as refused:
        task.console("1")
    assert refused.value.kind == "forbidden"
    browser.close()
    assert not list((tmp_path / "store").glob("*.data"))


@pytest.mark.parametrize("kind", ["folder", "redis"])
def test_two_replicas_never_hold_one_task(kind, shop, start, stack, tmp_path):
    store = str(tmp_path / "store")
    if kind == "redis":
        stack.callback((kept := redis(tmp_path)).stop)
        store = f"redis://127.0.0.1:{kept.port}"
    one, two = (start(TABHAND_STATE_STORE=store, TABHAND_MCP_REPLICA=name) for name in ["one", "two"])

    def call(server, task, url="account"):
        return post(
            server.url,
            None,
            "tools/call",
            {"name": "browser_navigate", "arguments": {"url": f"{shop.url}/{url}", "task_id": task}},
        )

    assert '"x-mcp-header":"Task"' in post(one.url, None, "tools/list", {})
    task = re.search(r"task_id: (t_one_\w+)", call(one, None, "login"))[1]
    post(
        one.url,
        None,
        "tools/call",
        {"name": "browser_type", "arguments": {"ref": "e1", "text": "ada", "submit": True, "task_id": task}},
    )
    assert "has reached replica two, and replica one has its task" in call(two, task)
    one.stop(signal.SIGKILL)
    moved = task.replace("one", "two")
    assert re.search(f"task_id: {moved} .*taken it over.*/login.*Hello ada", call(two, task))
    one.start()
    assert f"Call again with task_id {moved}" in call(one, task)

    if kind == "redis":
        # It is taken for dead, and finds out before it acts again.
        two.process.send_signal(signal.SIGSTOP)
        assert "Hello ada" in call(one, task)
        two.process.send_signal(signal.SIGCONT)
        assert "replica one has its task" in call(two, moved)
        kept.stop(signal.SIGKILL)
        assert re.search("is not being saved.*Hello ada", call(one, task))
        kept.start()
        until(lambda: "not being saved" not in call(one, task))
        one.stop()
        until(lambda: "Hello ada" in call(two, moved))
        one.start()

    holder = two
    assert "ended the task" in post(
        holder.url, None, "tools/call", {"name": "browser_tabs", "arguments": {"action": "end", "task_id": moved}}
    )
    assert "yours is gone" in call(holder, moved)


def test_a_full_server_makes_a_task_wait_and_says_when_to_come_back(start):
    server = start(TABHAND_MAX_TASKS="1", TABHAND_TIMEOUTS_QUEUE="2s")
    metrics, ready = (lambda path=path: fetch(server.url.replace("mcp", path)) for path in ["metrics", "ready"])
    with Browser.connect(server.url) as browser, ThreadPoolExecutor() as pool:
        first, second = browser.task(), browser.task()
        assert ready()[0] == 200 and first.console() and ready()[0] == 503
        with pytest.raises(TabhandError, match="Try again in 2s") as refused:
            second.console()
        assert (refused.value.kind, refused.value.outcome, refused.value.retry_after) == ("limit", "not_done", 2)
        waiting = pool.submit(second.console)
        until(lambda: "tabhand_tasks_waiting 1" in metrics()[1])
        first.close()
        assert waiting.result() and "tabhand_tasks_refused_total 1" in metrics()[1]


def test_a_record_of_version_1_opens(shop, start, tmp_path):
    shutil.copytree(Path(__file__).with_name("store-1"), tmp_path / "store", copy_function=shutil.copy)
    server = start(TABHAND_STATE_STORE=str(tmp_path / "store"), TABHAND_STATE_KEY="the key of version 1")

    def navigate(path):
        call = {"name": "browser_navigate", "arguments": {"url": shop.url + path}}
        return post(server.url, None, "tools/call", call, "t_077cb25691694475a907ae8c2e2aa39d")

    assert "Hello ada" in navigate("/account")
    assert "deny list" in navigate("/no")
