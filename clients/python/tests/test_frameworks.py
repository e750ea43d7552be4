"""An agent with a scripted model, in each framework: the page is kept, and the model sees failures and pictures."""

import asyncio

import pytest
import tabhand.langchain
import tabhand.openai_agents
from agents import Agent, Runner
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage


@pytest.fixture
def steps(page):
    return [
        ("browser_navigate", {"url": page}),
        ("browser_type", {"ref": "e1", "text": "Ada"}),
        ("browser_click", {"ref": "e99"}),
        ("browser_click", {"ref": "e2"}),
        ("browser_vision", {}),
    ]


def test_the_openai_agents_sdk(task, steps):
    calls = [[function_call(name, arguments, call_id=f"c{at}")] for at, (name, arguments) in enumerate(steps)]
    model = ScriptedModel([*calls, [assistant_message("Greeted.")]])
    agent = Agent(name="Greeter", model=model, tools=tabhand.openai_agents.tools(task))

    assert asyncio.run(Runner.run(agent, "Greet Ada.")).final_output == "Greeted."
    _, _, failed, clicked, picture = [item["output"] for item in model.last_call.input if "output" in item]
    assert "e99" in failed and "Hello Ada" in clicked
    assert picture[1]["image_url"].startswith("data:image/png;base64,iVBOR")


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


@pytest.mark.parametrize("is_async", [False, True])
def test_langchain(task, steps, is_async):
    calls = [AIMessage("", tool_calls=[{"name": n, "args": a, "id": f"c{at}"}]) for at, (n, a) in enumerate(steps)]
    agent = create_agent(Scripted(messages=iter([*calls, "Greeted."])), tabhand.langchain.tools(task))
    request = {"messages": ["Greet Ada."]}

    messages = (asyncio.run(agent.ainvoke(request)) if is_async else agent.invoke(request))["messages"]
    _, _, failed, clicked, picture = [message for message in messages if message.type == "tool"]
    assert failed.status == "error" and "e99" in failed.text and "Hello Ada" in clicked.text
    assert picture.content_blocks[1]["base64"].startswith("iVBOR")
