"""The tutorial's shop, on loopback: python3 shop.py [PORT]. Any name signs in, with the password `open sesame`."""

import secrets
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

ORDERS = [("1041", "Ada Ames", "12.50"), ("1042", "Ben Boyd", "80.00"), ("1043", "Cleo Cruz", "147.50")]
SESSION = f"session={secrets.token_hex()}"
STYLE = "<style>body { font: 18px system-ui; margin: 2em } td, th, label { padding: .4em 1em .4em 0 }</style>"
LOGIN = """<title>Sign in</title><h1>Sign in</h1><form method=post action=/login>
<label>Name <input name=name></label><label>Password <input name=password type=password></label>
<button>Sign in</button></form>"""
refunded: set[str] = set()


def orders() -> str:
    def row(number: str, name: str, total: str) -> str:
        form = f"<form method=post action=/refund><button name=order value={number}>Refund</button></form>"
        return f"<tr><td>{number}<td>{name}<td>{total}<td>{'Refunded' if number in refunded else form}"

    rows = "".join(row(*order) for order in ORDERS)
    return f"<title>Orders</title><h1>Orders</h1><table><tr><th>Order<th>Customer<th>Total<th>State{rows}</table>"


class Shop(BaseHTTPRequestHandler):
    def is_signed_in(self) -> bool:
        return SESSION in self.headers.get("cookie", "")

    def answer(self, status: int, headers: dict[str, str], page: str = "") -> None:
        self.send_response_only(status)
        for name, value in {"content-type": "text/html", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(f"<!doctype html>{STYLE}{page}".encode())

    def do_GET(self) -> None:
        self.answer(200, {}, orders() if self.is_signed_in() else LOGIN)

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers.get("content-length", 0))).decode())
        if form.get("password") == ["open sesame"]:
            self.answer(303, {"location": "/", "set-cookie": f"{SESSION}; HttpOnly"})
        elif self.is_signed_in():
            refunded.update(form.get("order", []))
            self.answer(303, {"location": "/"})
        else:
            self.answer(401, {}, f"{LOGIN}<p role=alert>Wrong password.")


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), Shop).serve_forever()
