"""Logged-in tasks of two tenants pay again and again, while each replica is restarted in turn and one is killed."""

import collections
import itertools
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from conftest import PROGRAM, Session
from fleet import Fleet
from tabhand import Browser, TabhandError

TASKS, SECONDS = int(os.environ.get("TABHAND_TEST_TASKS", "4")), int(os.environ.get("TABHAND_TEST_SECONDS", "5"))


def test_no_login_is_lost_and_nothing_is_paid_twice(shop, stack):
    fleet = Fleet(PROGRAM, stack)
    tenants = [
        stack.enter_context(Browser.connect(fleet.url, fleet.tokens[it])) for it in ["SHOP_TOKEN", "SUPPORT_TOKEN"]
    ]
    tasks = {f"user{number}": tenants[number % 2].task() for number in range(TASKS)}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(shop.log_in, tasks.values(), tasks))
    session = Session(fleet.url, fleet.tokens["SHOP_TOKEN"])
    session.log_in(shop, "ada")
    outcomes, takeovers, is_over = {}, collections.Counter(), threading.Event()

    def work(user):
        for number in itertools.count():
            is_last, payment = is_over.is_set(), f"{user}-{number}"
            try:
                outcomes[payment] = "not_done"
                page = tasks[user].navigate(f"{shop.url}/account?{payment}")
                assert f'"Hello {user}"' in page.text, page.text
                outcomes[payment] = "partly_done"
                tasks[user].click('button "Pay"')
                outcomes[payment] = "done"
            except TabhandError as error:
                assert not is_last, error
                outcomes[payment], page = min(error.outcome, outcomes[payment]), error
            takeovers[user] += "taken it over" in str(page)
            if is_last:
                return
            # A model thinks between its calls.
            time.sleep(TASKS / 10)

    with ThreadPoolExecutor(TASKS) as pool:
        workers = [pool.submit(work, user) for user in tasks]
        try:
            for replica in fleet.replicas:
                time.sleep(SECONDS / 5)
                replica.stop()
                assert "Hello ada" in session.call("navigate", url=f"{shop.url}/account")
                replica.start()
                assert "Hello ada" in session.call("navigate", url=f"{shop.url}/account")
            time.sleep(SECONDS / 5)
            assert "partly_done" not in [it for payment, it in outcomes.copy().items() if is_settled(payment, outcomes)]
            shop.is_open.clear()
            assert shop.arrived.acquire(timeout=60)
            payer = tasks[list(shop.payments)[-1].split("-")[0]]
            killed = fleet.replicas[int(payer._link._tasks[payer._name].id.split("_")[1][-1])]
            killed.stop(signal.SIGKILL)
            shop.is_open.set()
            killed.start()
            time.sleep(SECONDS / 5)
        finally:
            is_over.set()
        for worker in workers:
            worker.result()

    seen = collections.Counter((outcome, shop.payments[payment]) for payment, outcome in outcomes.items())
    print(f"outcomes, each with how often the site was paid: {dict(seen)}; takeovers: {takeovers.total()}")
    assert set(seen) <= {("done", 1), ("not_done", 0), ("partly_done", 0), ("partly_done", 1)}
    assert seen["partly_done", 1] and takeovers.total() >= TASKS


def is_settled(payment, outcomes):
    user, number = payment.split("-")
    return f"{user}-{int(number) + 1}" in outcomes
