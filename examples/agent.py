"""A whole browsing agent, for OpenAI or any server that speaks its Chat Completions.

Set MODEL, OPENAI_API_KEY and SITE_PASSWORD, then: python agent.py https://shop.example "Your goal"
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

from openai import OpenAI, pydantic_function_tool
from pydantic import BaseModel
from tabhand import Approval, Browser, Question, Secret, TabhandError, Task

MAX_STEPS = 30
# Older replies are cut short, since their pages have changed and they cost tokens in every turn.
WHOLE_REPLIES, OLD_REPLY_CHARS = 4, 300


class Result(BaseModel):
    """Ends the work."""

    reached: bool
    answer: str


def ask(question: Question) -> Approval:
    print(f"{question}\nSend it? [y/N]", file=sys.stderr)
    return "once" if sys.stdin.readline().strip().lower() == "y" else "no"


def pursue(goal: str, task: Task) -> Result:
    client, prompt = OpenAI(), Path(__file__).with_name("prompt.txt").read_text()
    tools: list[Any] = [{"type": "function", "function": vars(tool)} for tool in task.tools]
    tools.append(pydantic_function_tool(Result, name="finish"))
    messages: list[Any] = [{"role": "system", "content": prompt}, {"role": "user", "content": goal}]
    for _ in range(MAX_STEPS):
        for old in [it for it in messages if it["role"] == "tool"][:-WHOLE_REPLIES]:
            old["content"] = old["content"][:OLD_REPLY_CHARS]
        turn = client.chat.completions.create(
            model=os.environ["MODEL"], messages=messages, tools=tools, tool_choice="required"
        )
        message: Any = turn.choices[0].message.to_dict()
        messages.append(message)
        for call in message.get("tool_calls") or []:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            try:
                if name == "finish":
                    return Result.model_validate_json(arguments)
                reply = task.call(name, dict(json.loads(arguments))).text
            except (TabhandError, TypeError, ValueError) as error:
                # An error is an answer too: it tells the model what to do next.
                reply = str(error)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": reply})
    return Result(reached=False, answer=f"no answer after {MAX_STEPS} steps")


if __name__ == "__main__":
    site, goal = sys.argv[1:]
    secrets = {"password": Secret(os.environ["SITE_PASSWORD"], [site])}
    with Browser({"policy.writes": "ask", "policy.allow": [site]}, approve=ask) as browser:
        # A model can use only the secrets whose names it is told.
        result = pursue(f"{goal}\nSite: {site}\nSecrets: {', '.join(secrets)}", browser.task(secrets=secrets))
    print(result.model_dump_json())
