import asyncio
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import tabhand._connection
from tabhand import AsyncBrowser, Browser, Ref, TabhandError


def failure(call, *arguments, **options):
    with pytest.raises(TabhandError) as caught:
        call(*arguments, **options)
    return caught.value


def test_a_task_sees_and_acts(task, page):
    seen = task.navigate(page)
    print(seen)
    assert (seen.title, seen.refs) == ("Greeter", [Ref("e1", "textbox", "Name"), Ref("e2", "button", "Greet")])
    task.type("e1", "Zoë 😀")
    assert "Hello Zoë 😀" in str(task.click("e2"))
    assert task.script("return [1, 'a\\u2028b']").data == [1, "a\u2028b"]
    assert task.vision().screenshot.startswith(b"\x89PNG")


def test_an_error_has_its_kind_and_facts_and_the_task_goes_on(task):
    task.navigate("data:text/html,<button>Pay</button><button style='position:fixed;inset:0;width:99%'>Wall</button>")
    covered = failure(task.click, 'button "Pay"')
    assert (covered.kind, covered.outcome, covered.cover.name) == ("refused", "not_done", "Wall")
    assert failure(task.click, "e99").kind == "not_found"
    assert failure(task.call, "browser_clack", {}).kind == "argument"
    assert failure(task.type, "e1", "\ud83d").kind == "argument"
    assert failure(task.click, "e1", x=float("nan")).kind == "argument"
    nested = []
    for _ in range(200):
        nested = [nested]
    assert failure(task.call, "click", {"ref": nested}).outcome == "not_done"
    assert "Pay" in task.snapshot().text


def test_tasks_are_apart_even_when_a_model_names_another(browser, task, page):
    task.navigate(page)
    with browser.task() as other:
        for name in ["default", task._name]:
            assert other.call("snapshot", {"task_id": name}).title != "Greeter"
    assert "closed" in str(failure(other.snapshot))
    assert task.snapshot().title == "Greeter"


def test_threads_share_a_browser(browser):
    def title(number):
        with browser.task() as task:
            return task.navigate(f"data:text/html,<title>{number}</title>").title

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(title, range(3))) == ["0", "1", "2"]


def test_settings_hold_and_a_closed_task_makes_room(program, page):
    with Browser({"max_tasks": 1, "timeouts.queue": "0s", "tools": ["navigate", "click"]}, program=program) as browser:
        assert "navigate" not in str(browser._link._process.args)
        # The first task is the default one, which the limit does not count.
        assert [tool.name for tool in browser.task().tools] == ["browser_navigate", "browser_click"]
        with browser.task() as second:
            second.navigate(page)
            assert failure(browser.task().navigate, page).kind == "limit"
        assert browser.task().navigate(page).title == "Greeter"
    assert "closed" in str(failure(browser.task().navigate, page))


def test_a_wrong_setting_or_program_is_named_at_the_start(program):
    wrong = failure(Browser, {"viewprot": "800x600"}, program=program)
    assert wrong.kind == "argument" and "viewport" in str(wrong)
    assert "could not be started" in str(failure(Browser, program="no-such-program"))


def test_cancelling_an_async_call_frees_its_task(program, page):
    async def main():
        async with AsyncBrowser(program=program) as browser, browser.task() as task:
            await task.navigate(page)
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(task.wait("never", timeout=600), 0.2)
            return await asyncio.wait_for(task.snapshot(), 60)

    assert asyncio.run(main()).title == "Greeter"


@pytest.mark.parametrize("end", ["kill", "stop", "close"])
def test_a_call_that_is_cut_off_is_partly_done(program, end, monkeypatch):
    paid, ended = threading.Event(), threading.Event()

    class Shop(BaseHTTPRequestHandler):
        def do_POST(self):
            paid.set()
            ended.wait()

    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as shop, Browser(program=program) as browser:
        shop.daemon_threads = True
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        task = browser.task()
        task.navigate(f"data:text/html,<form method=post action=http://127.0.0.1:{shop.server_port}><button>Pay")
        with ThreadPoolExecutor() as pool:
            click = pool.submit(failure, task.script, "await click('e1'); await wait('never', { timeout: 600 })")
            assert paid.wait(60)
            monkeypatch.setattr(tabhand._connection, "SILENCE_SECONDS", 2 if end == "stop" else 60)
            if end == "close":
                task.close()
            else:
                browser._link._process.send_signal(signal.SIGKILL if end == "kill" else signal.SIGSTOP)
            error = click.result()
        ended.set()
        shop.shutdown()
        assert error.outcome == "partly_done" and "cut off" in str(error)
        assert failure(task.snapshot).outcome == "not_done"


def test_a_long_call_is_no_silence(task, page, monkeypatch):
    task.navigate(page)
    monkeypatch.setattr(tabhand._connection, "SILENCE_SECONDS", 5)
    assert "stopped answering" not in str(failure(task.wait, "never", timeout=8))


def test_a_callback_decides_each_write(program):
    posted, asked = [], []

    class Shop(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(b"<form method=post><input type=hidden name=to value=Ada><button>Pay</button></form>")

        def do_POST(self):
            posted.append(self.rfile.read(int(self.headers["content-length"])))
            self.do_GET()

    def approve(question):
        asked.append(question)
        return ["no", "once"][len(asked) - 1]

    server = ThreadingHTTPServer(("127.0.0.1", 0), Shop)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with Browser({"policy.writes": "ask"}, program=program, approve=approve) as browser, browser.task() as task:
        task.navigate(f"http://127.0.0.1:{server.server_port}/")
        assert (failure(task.click, 'button "Pay"').kind, posted) == ("forbidden", [])
        task.click('button "Pay"')
    server.shutdown()
    assert (posted, asked[1].action, asked[1].writes[0].fields) == ([b"to=Ada"], 'click button "Pay"', [("to", "Ada")])
