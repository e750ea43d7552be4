"""Runs the commands and the programs that the README and the tutorial show, and compares what they print."""

import os
import re
import shlex
import subprocess

from conftest import ROOT


def blocks(page, shop="http://localhost:8000"):
    text = (ROOT / page).read_text().replace("localhost:8000", shop.removeprefix("http://"))
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def run(command, given=None):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 120}
    return subprocess.run(command, input=given, shell=isinstance(command, str), check=False, **options).stdout


def assert_shows(printed, shown):
    """An ellipsis stands for any text."""
    pattern = ".*".join(map(re.escape, shown.strip().split("…")))
    assert re.fullmatch(pattern, printed.strip(), re.DOTALL), f"printed:\n{printed}\nshown:\n{shown}"


def play(page, shop, monkeypatch):
    """A `toml` block is saved under the name in its first line. A `text` block is what the program before it prints."""
    printed, count = None, 0
    for kind, text in blocks(page, shop):
        if kind == "toml":
            with open(text.split()[1], "w") as file:
                file.write(text)
        elif kind == "python":
            printed = run(["python", "-"], text)
        elif kind == "text" and printed is not None:
            assert_shows(printed, text)
            printed, count = None, count + 1
        elif kind == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
                if command.startswith("export "):
                    monkeypatch.setenv(*shlex.split(command)[1].split("="))
                else:
                    assert_shows(run(command), shown)
                    count += 1
    return count


def test_the_tutorial(shop, project, monkeypatch):
    try:
        assert play("docs/tutorial.md", shop, monkeypatch) > 15
    finally:
        run("tabhand close --all")
    assert os.path.exists("run.html") and os.path.exists("report.html")


def test_the_readme(project, monkeypatch):
    assert play("README.md", "http://localhost:8000", monkeypatch) == 2
    demo = (ROOT / "scripts/demo").read_text().split(" -- ")[1].split()[:2]
    shown = next(text for kind, text in blocks("README.md") if text.startswith("url: file:"))
    assert_shows(run(["tabhand", demo[0], str(ROOT / demo[1])]), shown)


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or anchor and anchor not in anchors(target):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
