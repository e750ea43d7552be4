"""Each language's agent signs in and refunds an order, with a scripted endpoint in place of a paid model."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM
from serving import serving

AGENTS = {
    "agent.py": ["python", "examples/agent.py"],
    "agent.mjs": ["node", "examples/agent.mjs"],
    "agent_loop.rs": [PROGRAM.with_name("examples") / "agent_loop"],
}


@pytest.mark.parametrize("agent", AGENTS)
def test_it_asks_before_a_write_and_ends_with_a_result(agent, shop, project):
    fields = [{"ref": 'label "Name"', "value": "ada"}, {"ref": 'label "Password"', "value": "{{password}}"}]
    steps = [
        ("browser_navigate", {"url": shop}),
        ("browser_fill_form", {"fields": fields, "submit": True}),
        ("browser_clik", {}),
        ("browser_click", {"ref": 'row "1042" >> button "Refund"'}),
        ("browser_click", {"ref": 'row "1043" >> button "Refund"'}),
        ("browser_navigate", {"url": shop}),
        ("finish", {"reached": True}),
        ("finish", {"reached": True, "answer": "1042"}),
    ]
    asked = []

    def model(_, body):
        name, given = steps[len(asked)]
        asked.append(json.loads(body))
        call = {"id": f"c{len(asked)}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        return {"choices": [{"message": {"role": "assistant", "tool_calls": [call]}}]}

    with serving(model) as origin:
        env = {
            **os.environ,
            "MODEL": "m",
            "OPENAI_API_KEY": "k",
            "OPENAI_BASE_URL": origin,
            "SITE_PASSWORD": "open sesame",
        }
        command = [*AGENTS[agent], shop, "Refund Ben."]
        run = subprocess.run(
            command, env=env, input="y\ny\nn\n", text=True, capture_output=True, timeout=120, check=False
        )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == {"reached": True, "answer": "1042"}
    assert run.stderr.count("Send it?") == 3 and '"order" = "1043"' in run.stderr
    assert "open sesame" not in json.dumps(asked) + run.stderr
    assert "Secrets: password" in asked[0]["messages"][1]["content"]
    replies = [request["messages"][-1]["content"] for request in asked[1:]]
    assert "Did you mean browser_click?" in replies[2] and "answer" in replies[6]
    assert "80.00 | Refunded" in replies[5] and "147.50 | Refunded" not in replies[5]
    last = [it["content"] for it in asked[-1]["messages"] if it["role"] == "tool"]
    assert len(replies[1]) > 300 and last[1] == replies[1][:300] and last[3:] == replies[3:]
    assert len(Path("examples", agent).read_text().splitlines()) < 100
