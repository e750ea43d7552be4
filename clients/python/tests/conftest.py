import os

import pytest
from tabhand import Browser

# A scripted model must not send traces anywhere.
os.environ.update(OPENAI_AGENTS_DISABLE_TRACING="1", LANGSMITH_TRACING="false")


@pytest.fixture(scope="session")
def program():
    """Without the variable, the tests use the binary in the installed wheel."""
    return os.environ.get("TABHAND_TEST_PROGRAM")


@pytest.fixture(scope="session")
def page():
    return (
        "data:text/html,<title>Greeter</title><input aria-label=Name><button "
        "onclick='nextSibling.textContent=`Hello ${previousSibling.value}`'>Greet</button><p>"
    )


@pytest.fixture(scope="session")
def browser(program):
    with Browser(program=program) as browser:
        yield browser


@pytest.fixture
def task(browser):
    with browser.task() as task:
        yield task
