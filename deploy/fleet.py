"""Three replicas behind nginx, with Redis and a Chromium on a debugging port, all on loopback. `scripts/fleet` runs it."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

HERE = Path(__file__).parent
REPLICAS = ["tabhand-0", "tabhand-1", "tabhand-2"]
START_SECONDS = 60


def free_port() -> int:
    """Below the range from which the system gives ports, so that nothing takes it during a restart."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", 20_000 + secrets.randbelow(12_000)))
            return int(probe.getsockname()[1])


class Service:
    """A program that listens on a port. Its output goes to a file in its folder."""

    def __init__(self, command: Sequence[str], port: int, log: Path, env: Mapping[str, str] | None = None) -> None:
        self.command, self.port, self.log, self.env = command, port, log, {**os.environ, **(env or {})}
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log, cwd=self.log.parent)
        limit = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < limit:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        self.process.kill()
        raise RuntimeError(f"{self.command[0]} did not start: {self.log.read_text()[-1000:]}")

    def stop(self, how: int = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        self.process.wait()


def redis(folder: Path) -> Service:
    port = free_port()
    return Service(
        ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""], port, folder / "redis.log"
    )


def chromium(folder: Path) -> Service:
    port = free_port()
    flags = [f"--remote-debugging-port={port}", f"--user-data-dir={folder}/profile", "--headless", "--no-first-run"]
    # Only loopback is reached, and the tabs draw no parts of a window.
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        "--disable-background-networking",
    ]
    flags += [
        "--disable-features=InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIReloadButton"
    ]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    return Service(["chromium", *flags], port, folder / "chromium.log")


def nginx(folder: Path, replicas: Sequence[Service]) -> Service:
    port, text = free_port(), (HERE / "nginx.conf").read_text()
    for name, replica in zip(REPLICAS, replicas):
        text = text.replace(f"{name}:8931", f"127.0.0.1:{replica.port}")
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    places = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    text = text.replace("listen 8080", f"listen 127.0.0.1:{port}").replace(
        "access_log /dev/stdout;", f"access_log off;{places}"
    )
    (folder / "nginx.conf").write_text(text)
    start = f"daemon off; master_process off; pid {folder}/nginx.pid;"
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    return Service([program, "-e", "stderr", "-c", f"{folder}/nginx.conf", "-g", start], port, folder / "nginx.log")


class Fleet:
    def __init__(self, program: str, stack: ExitStack) -> None:
        """All of it ends with the stack."""

        def kept(service: Service) -> Service:
            stack.callback(service.stop)
            return service

        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fleet", ignore_cleanup_errors=True)))
        self.tokens = {name: secrets.token_hex() for name in ["SHOP_TOKEN", "SUPPORT_TOKEN", "TABHAND_MCP_TOKEN"]}
        self.redis = kept(redis(self.folder))
        env = {
            **self.tokens,
            "TABHAND_CONFIG": str(HERE.absolute() / "tabhand.toml"),
            "TABHAND_STATE_STORE": f"redis://127.0.0.1:{self.redis.port}",
            "TABHAND_CDP_URL": f"http://127.0.0.1:{kept(chromium(self.folder)).port}",
        }
        self.replicas: list[Service] = []
        for name in REPLICAS:
            port, log = free_port(), self.folder / f"{name}.log"
            command = [program, "mcp", "--http", str(port)]
            self.replicas.append(kept(Service(command, port, log, {**env, "TABHAND_MCP_REPLICA": name})))
        self.url = f"http://127.0.0.1:{kept(nginx(self.folder, self.replicas)).port}/mcp"


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        fleet = Fleet(os.path.abspath(sys.argv[1]), stack)
        print(f"The fleet is at {fleet.url}, and its logs are in {fleet.folder}. Ctrl+C ends it.")
        print(*(f"{name}={token}" for name, token in fleet.tokens.items()), sep="\n")
        print(
            *(f"{name} is process {it.process.pid}" for name, it in zip(REPLICAS, fleet.replicas)), sep="\n", flush=True
        )
        while True:
            time.sleep(60)


if __name__ == "__main__":
    main()
