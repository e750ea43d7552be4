"""Calls Hermes Agent's own browser tools as its agent loop does. Argument: the shop's URL."""

import base64
import json
import os
import re
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class VisionModel(BaseHTTPRequestHandler):
    """Stands in for the paid model that Hermes shows a screenshot to, and answers with the image's format."""

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        image = re.search(r"base64,([\w+/]{8})", request)
        message = {"role": "assistant", "content": base64.b64decode(image[1])[1:4].decode() if image else "none"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode())


def stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost"):
        raise OSError("the tests use loopback only")


sys.addaudithook(stay_on_loopback)
model = HTTPServer(("127.0.0.1", 0), VisionModel)
threading.Thread(target=model.serve_forever, daemon=True).start()
vision = {"provider": "custom", "base_url": f"http://127.0.0.1:{model.server_port}/v1", "api_key": "k", "model": "m"}
config = {
    "browser": {"cloud_provider": "local", "allow_private_urls": True},
    "security": {"allow_lazy_installs": False, "tirith_enabled": False},
    "agent": {"image_input_mode": "text"},
    "auxiliary": {"vision": vision},
}
Path(os.environ["HERMES_HOME"], "config.yaml").write_text(json.dumps(config))
os.environ["AGENT_BROWSER_EXECUTABLE_PATH"] = shutil.which("chromium")


def exercise(registry, shop):
    used = set()

    def attempt(tool, task="one", **arguments):
        used.add(f"browser_{tool}")
        return json.loads(registry.dispatch(f"browser_{tool}", arguments, task_id=task))

    def call(tool, **arguments):
        result = attempt(tool, **arguments)
        assert result.get("success"), (tool, result)
        return result

    def ref(name):
        return re.search(rf'"{name}".*\[ref=(\w+)', page)[1]

    def sees(*texts, **arguments):
        snapshot = call("snapshot", **arguments)["snapshot"]
        assert all(text in snapshot for text in texts), (texts, snapshot)

    opened = call("navigate", url=f"{shop}/login")
    assert (opened["title"], opened["element_count"]) == ("Sign in", 3), opened
    page = opened["snapshot"]
    call("type", ref=ref("User"), text="ada")
    call("type", ref="@" + ref("Password"), text="open sesame")
    call("press", key="Enter")
    sees("Welcome")
    assert "Hello ada" in call("navigate", url=f"{shop}/account")["snapshot"]
    assert call("navigate", task="two", url=f"{shop}/account")["title"] == "Sign in"
    sees("Hello ada")

    assert "410" in call("navigate", url=f"{shop}/gone")["snapshot"]
    assert call("back")["url"] == f"{shop}/account"

    page = call("navigate", url=f"{shop}/widgets")["snapshot"]
    call("type", ref=ref("Note"), text="--json")
    call("type", ref=ref("Size"), text="Large")
    sees('= "--json"', '= "Large"', "The very end", full=True)
    assert "e9999" in attempt("click", ref="e9999")["error"]

    call("click", ref=ref("Delete"))
    sees("Delete it?", "@dismiss")
    refusal = attempt("press", key="Enter")["error"]
    assert "If you have no browser_dialog, use browser_click with ref @accept" in refusal, refusal
    call("click", ref="@dismiss")
    sees('"kept"')
    call("click", ref=ref("Rename"))
    call("type", ref="accept", text="Ada")
    sees("named Ada")

    call("click", ref=ref("Break"))
    console = call("console", clear=True)
    assert "line one\nline two" in [message["text"] for message in console["console_messages"]], console
    assert "boom" in console["js_errors"][0]["message"], console
    console = call("console")
    assert (console["total_messages"], console["total_errors"]) == (0, 0), console
    assert call("console", expression="({a: [1, 2]})")["result"] == {"a": [1, 2]}
    thrown = attempt("console", expression="throw new Error('item not found')")["error"]
    assert "item not found" in " ".join(thrown.split()), thrown

    logo = {"src": shop.replace("/shop", "/logo.svg"), "alt": "Logo", "width": 40, "height": 20}
    assert call("get_images")["images"] == [logo]
    seen = call("vision", question="What is here?", annotate=True)
    assert seen["analysis"] == "PNG", seen
    assert any((mark["ref"], mark["name"]) == (ref("Help"), "Help") for mark in seen["annotations"]), seen
    call("scroll", direction="down")
    assert call("console", expression="scrollY")["result"] > 0
    return used


def share_a_tab(registry, shop):
    """With a CDP URL, Hermes evaluates and answers dialogs over a socket of its own."""
    from tools import browser_dialog_tool  # noqa: F401

    def call(tool, **arguments):
        result = json.loads(registry.dispatch(f"browser_{tool}", arguments, task_id="one"))
        assert result.get("success"), (tool, result)
        return result

    page = call("navigate", url=f"{shop}/widgets")["snapshot"]
    evaluated = call("console", expression="location.href")
    assert (evaluated["result"], evaluated["method"]) == (f"{shop}/widgets", "cdp_supervisor"), evaluated
    call("click", ref=re.search(r'"Delete".*\[ref=(\w+)', page)[1])
    assert "Delete it?" in call("snapshot")["snapshot"]
    call("dialog", action="dismiss")
    call("console", expression="1")
    assert '"kept"' in call("snapshot")["snapshot"]


def main():
    # Hermes reads its config on import.
    from tools import browser_tool
    from tools.registry import registry

    try:
        if "BROWSER_CDP_URL" in os.environ:
            return share_a_tab(registry, sys.argv[1])
        used = exercise(registry, sys.argv[1])
    finally:
        browser_tool.cleanup_all_browsers()
    assert used == {schema["name"] for schema in browser_tool.BROWSER_TOOL_SCHEMAS}


main()
