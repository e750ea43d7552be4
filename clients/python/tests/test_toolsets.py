"""Each vendor's own tool runner calls every member, as a scripted endpoint tells it to."""

import asyncio
import base64
import json
import re
import struct
import typing
from pathlib import Path

import anthropic
import openai
import pytest
from anthropic.tools.browser import BetaLocalFilePolicy
from openai.lib.browser import BROWSER_MEMBERS, AsyncBrowserToolset, BrowserToolset
from openai.lib.responses_tool_runner import AsyncResponsesToolRunner, ResponsesToolRunner
from serving import serving
from tabhand import Browser
from tabhand.anthropic import AsyncToolset, Toolset
from tabhand.openai import AsyncDriver, Driver, Grant

MEMBERS = Path(__file__).parents[2] / "members"
STEPS = json.loads((MEMBERS / "steps.json").read_text())


def size_of(png):
    return "image {}x{}".format(*struct.unpack(">II", base64.b64decode(png)[16:24]))


class Script:
    def __init__(self, vendor, file):
        self.steps, self.told, self.values = STEPS[vendor], [], {"$FILE": str(file)}

    def filled(self, value):
        if isinstance(value, dict | list):
            return (
                {k: self.filled(v) for k, v in value.items()} if isinstance(value, dict) else [*map(self.filled, value)]
            )
        if not (isinstance(value, str) and value.startswith("$")):
            return value
        return self.values.get(value) or re.search(re.escape(value[1:]) + r".*?ref=(e\d+)", "\n".join(self.told))[1]

    def next_call(self):
        name, given, _ = self.steps[len(self.told)]
        return f"c{len(self.told)}", name, self.filled(given)

    def anthropic(self, request):
        # The runner keeps a thread, and sends only what is new.
        for result in (it for it in request["messages"][-1]["content"] if "tool_use_id" in it):
            parts = [
                size_of(it["source"]["data"]) if it["type"] == "image" else it.get("text") or json.dumps(it)
                for it in result["content"]
            ]
            self.told.append("error " * bool(result.get("is_error")) + "\n".join(parts))
        content, why = {"type": "text", "text": "Done."}, "end_turn"
        if len(self.told) < len(self.steps):
            call, name, given = self.next_call()
            content, why = (
                {"type": "tool_use", "id": call, "toolset_name": "browser", "name": name, "input": given},
                "tool_use",
            )
        usage = {"input_tokens": 1, "output_tokens": 1}
        return {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": [content],
            "stop_reason": why,
            "usage": usage,
        }

    def openai(self, request):
        if isinstance(request["input"], list) and (output := request["input"][-1].get("output")):
            facts = json.loads(output[0]["text"])
            said = size_of(output[1]["image_url"].split(",")[1]) if output[1:] else facts.get("result")
            said = f"error {facts['error']}" if "error" in facts else said
            self.told.append(f"{said if isinstance(said, str) else json.dumps(said)}\n{json.dumps(facts['state'])}")
        item = {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "Done.", "annotations": []}],
        }
        if len(self.told) < len(self.steps):
            call, name, given = self.next_call()
            item = {
                "type": "function_call",
                "id": f"f{call}",
                "call_id": call,
                "name": f"browser_{name}",
                "arguments": json.dumps(given),
            }
        return {
            "id": f"r{len(self.told)}",
            "object": "response",
            "status": "completed",
            "model": "m",
            "output": [{**item, "status": "completed"}],
        }

    def answer(self, request, body):
        if body:
            return (self.anthropic if "messages" in request.path else self.openai)(json.loads(body))
        if request.path == "/export":
            return "a,b", {"content-type": "text/csv"}
        return (MEMBERS / "page.html").read_text()

    def check(self):
        wrong = [(step, told) for step, told in zip(self.steps, self.told) if not re.search(step[2], told, re.DOTALL)]
        assert not wrong, "\n\n".join(f"{step}\n{told}" for step, told in wrong)
        assert len(self.told) == len(self.steps)


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def setting(request, program, tmp_path_factory):
    """Chromium has the blocking driver, and Firefox the one for asyncio."""
    file = tmp_path_factory.mktemp("files") / "receipt.txt"
    file.write_text("Paid")
    is_firefox = request.param == "firefox"
    backend = {"backend": "webdriver", "webdriver.browser_name": "firefox"} if is_firefox else {}
    with Browser({**backend, "policy.upload_dirs": [file.parent]}, program=program) as browser:
        yield browser, file, is_firefox


def test_anthropics_runner(setting):
    browser, file, is_async = setting
    script = Script("anthropic", file)
    names = typing.get_args(anthropic.types.beta.BetaBrowserMemberName)
    assert {step[0] for step in script.steps} == set(names)
    options = {
        "configs": {name: {"enabled": True} for name in names},
        "confirm": lambda _: True,
        "file_policy": BetaLocalFilePolicy(upload_roots=[str(file.parent)]),
    }
    asked = {
        "model": "m",
        "max_tokens": 9,
        "max_iterations": 99,
        "messages": [{"role": "user", "content": "Order a lamp."}],
    }
    with serving(script.answer) as origin, browser.task() as task:
        script.values["$URL"] = origin
        client = (anthropic.AsyncAnthropic if is_async else anthropic.Anthropic)(
            api_key="k", base_url=origin, max_retries=0
        )
        done = client.beta.messages.tool_runner(
            tools=[(AsyncToolset if is_async else Toolset)(task, **options)], **asked
        ).until_done()
        assert (asyncio.run(done) if is_async else done).content[0].text == "Done."
    script.check()


def test_openais_runner(setting):
    browser, file, is_async = setting
    script = Script("openai", file)
    assert {step[0] for step in script.steps} == set(BROWSER_MEMBERS)
    grants = {"receipt": Grant('label "Receipt"', [file]), "orders": Grant('link "Export"')}

    async def yes(*_):
        return True

    with serving(script.answer) as origin, browser.task() as task:
        script.values["$URL"] = origin
        driver, allow = (AsyncDriver(task, grants), yes) if is_async else (Driver(task, grants), lambda *_: True)
        toolset = (AsyncBrowserToolset if is_async else BrowserToolset)(
            driver, members=BROWSER_MEMBERS, confirm=allow, url_policy=allow
        )
        client = (openai.AsyncOpenAI if is_async else openai.OpenAI)(api_key="k", base_url=origin, max_retries=0)
        runner = (AsyncResponsesToolRunner if is_async else ResponsesToolRunner)(browser=toolset)
        done = runner.run(client, {"model": "m", "input": "Order a lamp."}, max_steps=99)
        assert (asyncio.run(done) if is_async else done).output_text == "Done."
        script.check()
        assert [it.read_text() for it in driver.downloads] == ["a,b"]
