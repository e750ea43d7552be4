"""An agent with a scripted model, in each framework: the page is kept, and the model sees failures and pictures."""

import asyncio
import time

import pytest
import tabhand._order
import tabhand.langchain
import tabhand.openai_agents
from agents import Agent, RunHooks, Runner
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage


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


# Each appends its letter, and the first is held up the longest. Both turns use the same ids, as some models do.
TURNS = [
    [(f"c{at}", {"ref": "e1", "text": it, "append": True}) for at, it in enumerate(turn)] for turn in ("abc", "de")
]
DELAYS = {"c0": 0.4, "c1": 0.2, "c2": 0}


def typed(task):
    return task.script("return value('e1')").data


def test_the_openai_agents_sdk_keeps_the_order_of_a_turn(task, page):
    class Slow(RunHooks):
        async def on_tool_start(self, context, agent, tool):
            await asyncio.sleep(DELAYS[context.tool_call_id[:2]])

    task.navigate(page)
    turns = [[function_call("browser_type", it, call_id=id + it["text"]) for id, it in turn] for turn in TURNS]
    model = ScriptedModel([*turns, [assistant_message("Typed.")]])
    asyncio.run(Runner.run(Agent(name="A", model=model, tools=tabhand.openai_agents.tools(task)), "Go.", hooks=Slow()))
    assert typed(task) == "abcde"


def run_turns(task, is_async, held_back=None):
    def hold(request, handler):
        call = request.tool_call
        time.sleep(DELAYS[call["id"]])
        return ToolMessage("No.", tool_call_id=call["id"]) if call["args"]["text"] == held_back else handler(request)

    async def hold_async(request, handler):
        call = request.tool_call
        await asyncio.sleep(DELAYS[call["id"]])
        is_held = call["args"]["text"] == held_back
        return ToolMessage("No.", tool_call_id=call["id"]) if is_held else await handler(request)

    turns = [AIMessage("", tool_calls=[{"name": "browser_type", "args": a, "id": id} for id, a in t]) for t in TURNS]
    middleware = [wrap_tool_call(hold_async if is_async else hold)]
    agent = create_agent(
        Scripted(messages=iter([*turns, "Typed."])), tabhand.langchain.tools(task), middleware=middleware
    )
    request = {"messages": ["Go."]}
    return (asyncio.run(agent.ainvoke(request)) if is_async else agent.invoke(request))["messages"]


@pytest.mark.parametrize("is_async", [False, True])
def test_langchain_keeps_the_order_of_a_turn(task, page, is_async):
    task.navigate(page)
    run_turns(task, is_async)
    assert typed(task) == "abcde"


@pytest.mark.parametrize("is_async", [False, True])
def test_no_call_overtakes_one_that_a_middleware_held_back(task, page, is_async, monkeypatch):
    monkeypatch.setattr(tabhand._order, "PATIENCE_SECONDS", 3)
    task.navigate(page)
    messages = run_turns(task, is_async, held_back="a")
    assert typed(task) == "de"
    assert sum("an earlier call of this turn has not run" in message.text for message in messages) == 2


def test_a_langchain_tool_works_outside_an_agent(task, page):
    navigate = next(tool for tool in tabhand.langchain.tools(task) if tool.name == "browser_navigate")
    assert "Greeter" in navigate.invoke({"url": page})


def test_a_model_that_takes_no_image_is_told_so(task, page):
    task.navigate(page)
    vision = next(it for it in tabhand.langchain.tools(task, images=False) if it.name == "browser_vision")
    assert "cannot be shown the screenshot" in vision.invoke({})
