"""What an idle task costs a server, and what saving adds to a click. `scripts/fleet --bench` runs it."""

import re
import statistics
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

from fleet import HERE, Service, free_port, redis
from tabhand import Browser, Task

IDLE_TASKS, CLICKS = 200, 300
COUNTER = "document.body.innerHTML = '<button onclick=count.value++>Go</button><output id=count>0</output>'"


class Bench:
    def __init__(self, program: str, stack: ExitStack) -> None:
        self.program, self.stack, self.folder = program, stack, Path(stack.enter_context(tempfile.TemporaryDirectory()))
        port = free_port()
        self.kept(Service([sys.executable, str(HERE / "../examples/shop.py"), str(port)], port, self.folder / "log"))
        self.shop = f"http://127.0.0.1:{port}"

    def kept(self, service: Service) -> Service:
        self.stack.callback(service.stop)
        return service

    def server(self, **env: str) -> tuple[Service, Browser]:
        port = free_port()
        server = self.kept(Service([self.program, "mcp", "--http", str(port)], port, self.folder / "log", env))
        return server, Browser.connect(f"http://127.0.0.1:{port}/mcp")

    def logged_in(self, browser: Browser) -> Task:
        task = browser.task()
        task.navigate(self.shop)
        task.type('label "Password"', "open sesame", submit=True)
        return task

    def idle_tasks(self) -> None:
        server, browser = self.server(TABHAND_TIMEOUTS_IDLE="5s", TABHAND_STATE_STORE=str(self.folder / "idle"))

        def kilobytes_at_rest() -> int:
            while re.search(rb"\ntabhand_tasks(\{.*\})? [^0]", metrics(server)):
                time.sleep(0.5)
            time.sleep(2)
            return int(Path(f"/proc/{server.process.pid}/status").read_text().split("RssAnon:")[1].split()[0])

        # The first tasks pay for what all share. The program's own code is not counted, since the system may drop it.
        tasks = [self.logged_in(browser) for _ in range(10)]
        before = kilobytes_at_rest()
        tasks += [self.logged_in(browser) for _ in range(IDLE_TASKS)]
        after = kilobytes_at_rest()
        if 'title: "Orders"' not in tasks[0].navigate(self.shop).text:
            sys.exit("an idle task has lost its login")
        print(f"{IDLE_TASKS} idle tasks: from {before} to {after} kB, {(after - before) / IDLE_TASKS:.1f} kB each")

    def clicks(self) -> None:
        stores = {"no store": "", "a folder": str(self.folder / "clicks")}
        stores["Redis"] = f"redis://127.0.0.1:{self.kept(redis(self.folder)).port}"
        tasks = {name: self.logged_in(self.server(TABHAND_STATE_STORE=it)[1]) for name, it in stores.items()}
        times: dict[str, list[float]] = {name: [] for name in tasks}
        for task in tasks.values():
            task.console(COUNTER)
        for click in range(CLICKS):
            for name, task in tasks.items():
                # A click ends on a frame, so a pause that varies keeps the next from starting in step with the frames.
                time.sleep((20 + click * 7 % 17) / 1000)
                start = time.perf_counter()
                task.click('button "Go"')
                times[name].append(1000 * (time.perf_counter() - start))
        medians = {name: statistics.median(it) for name, it in times.items()}
        for name, median in medians.items():
            print(f"a click with {name}: {median:.2f} ms, ratio {median / medians['no store']:.2f}")


def metrics(server: Service) -> bytes:
    with urllib.request.urlopen(f"http://127.0.0.1:{server.port}/metrics") as response:
        return bytes(response.read())


if __name__ == "__main__":
    for measure in (Bench.idle_tasks, Bench.clicks):
        with ExitStack() as stack:
            measure(Bench(sys.argv[1], stack))
