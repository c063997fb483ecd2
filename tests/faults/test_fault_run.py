"""The fault run. For a long one: FAULT_CALLS=20000 FAULT_SEED=7 pytest -s tests/faults

The seed fixes the faults, their order, their victims and the users' choices. It can't fix what each one interrupts.
"""

import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.machines import running_cluster
from tests.faults.bystanders import Importer, Notified
from tests.faults.faults import FAULTS
from tests.faults.users import User, model_step
from tests.fixtures.browser import live, transcript_of
from tests.fixtures.chat import eventually

CALLS = int(os.environ.get("FAULT_CALLS", "150"))
SEED = int(os.environ.get("FAULT_SEED", "1"))
WORKER_TIMEOUT = int(os.environ.get("FAULT_WORKER_TIMEOUT", "8"))
USERS, PAGES = (8, 2) if CALLS >= 1000 else (4, 1)


class Tally:
    def __init__(self):
        self.sent = self.decided = 0
        self.faults, self.abandoned = [], False
        self.planned = FAULTS * max(1, CALLS // 1000)
        self._lock = threading.Lock()

    def add(self, sent=0, decided=0):
        with self._lock:
            self.sent, self.decided = self.sent + sent, self.decided + decided

    def wants_more(self):
        """Every fault must meet work in progress, however fast or slow the machine is."""
        return self.sent < CALLS or len(self.faults) < len(self.planned)

    def wait_before_sending(self):
        """Once there are calls enough, a few more during each fault will do."""
        time.sleep(4 if self.sent >= CALLS else 0)


def cause_faults(cluster, tally):
    chance = random.Random(SEED)
    for number, fault in enumerate(chance.sample(tally.planned, len(tally.planned)), 1):
        due = max(tally.decided + 10, 0.7 * CALLS * number / len(tally.planned))
        while tally.decided < due:
            assert not tally.abandoned
            time.sleep(0.05)
        time.sleep(chance.random())
        print(f"{time.strftime('%X')} after {tally.decided} decisions: {fault.__name__}", flush=True)
        fault(cluster, chance)
        tally.faults.append(fault.__name__)


def all_of(jobs, tally, meanwhile):
    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(job) for job in jobs]
        try:
            while running:
                meanwhile()
                for job in [job for job in running if job.done()]:
                    running.remove(job)
                    job.result()
        finally:
            tally.abandoned = bool(running)


@pytest.mark.timeout(1800 * max(1, CALLS // 1000))
def test_no_call_runs_unapproved_or_twice_and_nothing_is_lost_or_stuck(tmp_path, blank_page):
    with (
        running_cluster(tmp_path, WORKER_TIMEOUT) as cluster,
        Importer(cluster) as cluster.importer,
        Notified() as notified,
    ):
        cluster.apis[0].post("notifiers", url=notified.url, after=0)
        cluster.model.always(model_step)
        tally = Tally()
        users = [User(number, cluster, SEED, tally) for number in range(USERS)]
        first = blank_page(reduced_motion="reduce")  # Drawing spinners would take as much CPU as the servers.
        first.goto(cluster.webs[0].link())
        pages = [first, *(first.context.new_page() for _ in range(PAGES - 1))]
        for page, user in zip(pages, users, strict=False):
            page.goto(user.session["url"])
            live(page).evaluate("window.neverReloaded = true")

        def meanwhile():
            cluster.model.requests.clear()  # They would fill a long run's memory.
            first.wait_for_timeout(250)

        jobs = [lambda: cause_faults(cluster, tally), lambda: cluster.importer.work(tally)]
        all_of([*jobs, *(user.work for user in users)], tally, meanwhile)

        cluster.importer.audit(users[0])
        cluster.model.calls("bash", command="touch told")
        told = users[0].cluster.new_session(name="The last to wait")
        users[0].ask("POST", f"sessions/{told['id']}/messages", {"text": "Wait"})
        eventually(lambda: any("The last to wait" in message for message in notified.messages), 120)
        assert not [message for message in notified.messages if "task-" in message]

        audits = [user.audit() for user in users]
        states = sum((Counter(states) for _, states in audits), Counter())
        print(f"Seed {SEED}: {states.total()} calls, {dict(states)}; {len(tally.faults)} faults")
        print("Logged:", Counter(line[:100] for line in cluster.tracebacks()).most_common())
        assert [fault for broken, _ in audits for fault in broken] == []
        assert states.total() >= CALLS
        assert states["succeeded"] > 0.6 * states.total()
        for page, user in zip(pages, users, strict=False):
            page.locator(f"[data-live=true][data-seq='{user.seq}']").wait_for(state="attached")
            assert page.evaluate("window.neverReloaded")
            seen = transcript_of(page).split("\n")
            fresh = transcript_of(live(page.reload() and page)).split("\n")
            assert seen[-len(fresh) :] == fresh  # A fresh load has only the newest turns.
        for process in (*cluster.webs, *cluster.workers):
            assert process.process.poll() is None, process.printed()
