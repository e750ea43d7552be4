import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from serving import serving
from tabhand import AsyncBrowser, Browser, Secret, TabhandError


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/html")
        if self.path == "/login":
            self.send_header("set-cookie", "user=ada; HttpOnly")
        self.end_headers()
        self.wfile.write(f"<h1>Hello {'Ada' if self.headers['cookie'] else 'stranger'}</h1>".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def shop():
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def failure(call, *arguments, **options):
    with pytest.raises(TabhandError) as caught:
        call(*arguments, **options)
    return caught.value


def test_logins_a_pdf_and_an_archive_are_saved_where_the_program_is(browser, task, shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task.navigate(f"{shop}/login")
    assert "cookies: 1" in task.save_state("login.json").text
    task.save_pdf(tmp_path / "page.pdf")
    task.save_har("run.har")
    assert (tmp_path / "page.pdf").read_bytes().startswith(b"%PDF")
    assert json.loads((tmp_path / "run.har").read_text())["log"]["entries"][0]["request"]["url"] == f"{shop}/login"
    assert failure(task.save_pdf, "no/folder.pdf").kind == "file"
    with browser.task() as other:
        assert failure(other.load_state, "page.pdf").kind == "file"
        for save in (other.save_state, other.save_pdf, other.save_har):
            assert "nothing to save" in str(failure(save, "login.json"))
        assert other.load_state("login.json").data == {"not_loaded": []}
        assert "Hello Ada" in other.navigate(shop).text


def test_a_recording_replays_in_another_task(program, page, tmp_path):
    async def main():
        async with AsyncBrowser(program=program) as browser:
            first, second, file = browser.task(), browser.task(), tmp_path / "greet.flow"
            await first.start_recording(file)
            await first.navigate(page)
            await first.type("e1", "Zoë")
            await first.click("e2")
            assert (await first.locator("e2")).text == 'button "Greet"'
            assert "Greet" in (await first.explain("e2")).text
            assert (await first.stop_recording()).text == file.read_text().strip()
            with pytest.raises(TabhandError, match="exists"):
                await first.start_recording(file)
            assert (await second.run_flow(file)).data["steps"][-1]["step"] == 'click button "Greet"'
            assert "Hello Zoë" in (await second.snapshot()).text

    asyncio.run(main())


def test_a_flow_that_fails_says_where(task, page, tmp_path):
    file = tmp_path / "a.flow"
    url = json.dumps(page.replace("${", "$${"))
    file.write_text(f'tabhand flow 1\nvar name\nopen {url}\nclick button "${{name}}"')
    stopped = failure(task.run_flow, file, {"name": "Wave"}, patience=0)
    assert (stopped.kind, stopped.outcome, "a.flow:4" in str(stopped)) == ("not_found", "partly_done", True)
    for variables, patience in (({"name": "a", "nmae": "b"}, 1), ({"name": 1}, 1), ({"name": "a"}, -1), ({}, 1)):
        assert failure(task.run_flow, file, variables, patience=patience).kind == "argument"


def test_no_model_has_them_and_the_setting_tools_holds(program, page, tmp_path):
    file = tmp_path / "out"
    with Browser({"tools": ["navigate", "script", "save_state"]}, program=program) as browser, browser.task() as task:
        task.navigate(page)
        assert [tool.name for tool in task.tools] == ["browser_navigate", "browser_script"]
        for name in ("save_state", "browser_save_state", "start_recording", "run_flow", "screenshot"):
            assert "there is no tool" in str(failure(task.call, name, {"file": str(file)}))
            failure(task.script, f"await {name}({json.dumps(str(file))})")
        assert [failure(refused, file).kind for refused in (task.save_pdf, task.save_har)] == ["forbidden"] * 2
        assert not file.exists()
        task.save_state(file)
        assert file.exists()


def test_a_program_asks_about_the_page_and_every_tool_gives_data(browser, page):
    lines = []
    with browser.task(progress=lines.append) as task:
        task.navigate(page)
        assert task.type("e1", "Ada").data == {"changed": True, "busy": False}
        assert (task.value("e1"), task.text("e2"), task.all("button")) == ("Ada", "Greet", ["e2"])
        assert task.exists('button "Greet"') and not task.exists('button "Pay"')
        assert task.find("Greet").data == [{"ref": "e2", "role": "button", "name": "Greet"}]
        assert [(tab["id"], tab["title"], tab["active"]) for tab in task.tabs().data] == [(1, "Greeter", True)]
        assert task.snapshot(format="json").data["title"] == "Greeter"
        task.script("await sleep(2500)")
        assert "step 1" in lines[-1]


def test_a_task_has_settings_of_its_own_which_only_narrow(program):
    with serving(lambda *_: "<input type=password aria-label=Password>") as origin:
        settings = {"policy.allow": ["127.0.0.1"], "policy.writes": "ask"}
        with Browser(settings, program=program) as browser:
            own = {"locale": "de-DE", "viewport": "500x400", "policy.deny": ["127.0.0.1/no"]}
            task, plain = browser.task(own, secrets={"pin": Secret("open sesame", [origin])}), browser.task()
            assert task.navigate(origin) and plain.navigate(f"{origin}/no")
            assert "[filled]" in task.type("e1", "{{pin}}").text
            assert "pin" in refusal(lambda: plain.type("e1", "{{pin}}"))
            task.navigate("data:text/html,a")
            assert task.console("`${navigator.language} ${screen.width}`").data == "de-DE 500"
            task.tabs("end")
            for within in [None, "other"]:
                assert "deny list" in refusal(
                    lambda it=within: task.call("browser_navigate", {"url": f"{origin}/no", "task_id": it})
                )
            for wider in [{"policy.allow": ["localhost"]}, {"policy.writes": "allow"}, {"policy.approved": ["a.test"]}]:
                assert "may only narrow" in refusal(lambda it=wider: browser.task(it).navigate(origin))
            assert "cannot set" in refusal(lambda: browser.task({"policy.allow_files": True}).navigate(origin))


def refusal(call):
    with pytest.raises(TabhandError) as raised:
        call()
    return str(raised.value)
