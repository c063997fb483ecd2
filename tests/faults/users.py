"""A user who keeps sending and deciding through whichever server answers, and remembers what was accepted.

Every call adds one "x" to a file of its own, so the file says how often it ran. Some users also take an
allowance, undo turns or replay them.
"""

import random
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import requests

from tests.fixtures.chat import eventually
from tests.scripted import steps

CALLS_PER_TURN = 10
STUCK_SECONDS = 300
REPLY = "All **done** with {name}:\n\n- one\n- two\n\nThat is `all` for now."


def command_in(name):
    """Which of a turn's calls is a command. The others are edits."""
    return random.Random(name).randrange(CALLS_PER_TURN)


def model_step(body):
    last = body["messages"][-1]
    name = re.findall(r"task-\d+-\d+", str([m["content"] for m in body["messages"] if m["role"] == "user"]))[-1]
    if last["role"] == "tool":
        return steps.says(REPLY.format(name=name), delay=0.02)
    files = [f"{name}.{index}" for index in range(CALLS_PER_TURN)]
    calls = [("edit", {"path": file, "old_text": "|", "new_text": "x|"}) for file in files]
    slow = command_in(name)
    calls[slow] = ("bash", {"command": f"printf x >> {files[slow]}; sleep 0.5"})
    return steps.calls_many(*calls, text="Working on it.")


@dataclass
class Sent:
    name: str
    calls: list = field(default_factory=list)
    decisions: dict = field(default_factory=dict)
    stopped: bool = False
    ended: bool = False
    runs_before_undo: list = field(default_factory=list)


class User:
    def __init__(self, number, cluster, seed, tally):
        self.number, self.cluster, self.tally = number, cluster, tally
        self.random = random.Random(f"{seed}:{number}")
        self.workspace = cluster.folder / f"workspace-{number}"
        self.workspace.mkdir()
        self.session = cluster.new_session(workspace=str(self.workspace), permissions={"mode": "ask"})
        self.path = f"sessions/{self.session['id']}"
        self.turns, self.seq, self.early_runs = {}, 0, []
        self.takes_allowance, self.undoes, self.replays = (number % 4 == kind for kind in (1, 2, 3))
        self.has_allowance, self.replayed, self.broken = False, [], []

    def runs(self, sent, index):
        if sent.runs_before_undo:
            return sent.runs_before_undo[index]
        return (self.workspace / f"{sent.name}.{index}").read_text().count("x")

    def work(self):
        heard_at = time.monotonic()
        while (open_turns := sum(not sent.ended for sent in self.turns.values())) or self.tally.wants_more():
            queues = open_turns == 1 and not self.undoes and self.random.random() < 0.05
            if self.tally.wants_more() and (not open_turns or queues):
                self.send()
            events = self.ask("GET", f"{self.path}/events?after={self.seq}")["items"]
            for event in events:
                self.react(event)
                heard_at = time.monotonic()
            assert time.monotonic() - heard_at < STUCK_SECONDS, f"Stuck: {self.ask('GET', self.path)['turns'][-2:]}"
            assert not self.tally.abandoned
            time.sleep(0 if events else 0.4)

    def send(self):
        self.tally.wait_before_sending()
        sent = Sent(f"task-{self.number}-{len(self.turns)}")
        for index in range(CALLS_PER_TURN):
            (self.workspace / f"{sent.name}.{index}").write_text("|")
        self.tally.add(sent=CALLS_PER_TURN)
        accepted = self.ask("POST", f"{self.path}/messages", {"text": sent.name}, **{"Idempotency-Key": sent.name})
        self.turns[accepted["turn"]] = sent

    def react(self, event):
        assert event["seq"] == self.seq + 1, f"The log has a gap before {event}"
        self.seq, sent = event["seq"], self.turns[event["turn"]]
        if event["kind"] == "call_pending":
            sent.calls.append(event["call"])
        elif event["kind"] == "call_waiting" and not sent.stopped:
            self.decide(sent, event["call"])
        elif event["kind"] in ("turn_completed", "turn_failed", "turn_stopped"):
            sent.ended = True
            if self.undoes and (len(self.turns) == 1 or self.random.random() < 0.3):
                self.undo(event["turn"], sent)
            if self.replays and (not self.replayed or self.random.random() < 0.05):
                self.replayed.append(self.ask("POST", f"turns/{event['turn']}/replays", {}).get("id"))

    def undo(self, turn, sent):
        runs = [self.runs(sent, index) for index in range(CALLS_PER_TURN)]
        changes = self.ask("GET", f"turns/{turn}/changes")["items"]
        self.ask("POST", f"turns/{turn}/undo", {})
        # What changed while a worker died may be the user's own, so it is undone only when it is named.
        if doubted := [change["path"] for change in changes if change["doubt"]]:
            self.ask("POST", f"turns/{turn}/undo", {"paths": doubted})
        if left := [index for index in range(CALLS_PER_TURN) if self.runs(sent, index)]:
            self.broken.append(f"Undo left the changes {left} of {sent.name}")
        sent.runs_before_undo = runs

    def decide(self, sent, call):
        is_edit = sent.calls.index(call) != command_in(sent.name)
        if is_edit and self.has_allowance:
            return
        assert call not in sent.decisions, f"The decision on {call} was lost: it waits again."
        if self.runs(sent, sent.calls.index(call)):
            self.early_runs.append(call)
        if self.random.random() < 0.005:
            sent.stopped = True
            self.ask("POST", f"{self.path}/stop")
            self.ask("POST", f"{self.path}/resume")
            return
        sent.decisions[call] = "allow" if self.random.random() < 0.85 else "deny"
        widens = self.takes_allowance and is_edit and sent.decisions[call] == "allow"
        self.ask("POST", f"calls/{call}/decision", {"decision": sent.decisions[call], "for_session": widens})
        self.has_allowance |= widens
        self.tally.add(decided=1)

    def ask(self, method, path, body=None, **headers):
        """Try until a server says yes. After a try with no answer, 409 can mean that the try went through."""
        deadline, in_doubt = time.monotonic() + STUCK_SECONDS, False
        while True:
            try:
                response = random.choice(self.cluster.apis).request(method, path, body, **headers)
                is_early = response.status_code == 409 and "still being recorded" in response.text
                if response.ok or (in_doubt and response.status_code == 409 and not is_early):
                    return response.json()
                assert is_early or response.status_code >= 500, (method, path, response.status_code, response.text)
            except requests.RequestException:
                pass
            assert time.monotonic() < deadline, f"No server took {method} {path}."
            assert not self.tally.abandoned
            in_doubt = True
            time.sleep(0.1)

    def all_turns(self, session):
        page = {"next": ""}
        while page["next"] is not None:
            page = self.ask("GET", f"sessions/{session}/turns" + (page["next"] and f"?cursor={page['next']}"))
            yield from page["items"]

    def audit(self):
        """Each broken promise, and how many calls ended in each state."""
        broken, states = [f"{call} ran before it was approved" for call in self.early_runs], defaultdict(int)
        broken += self.broken
        # A replay that touched a real file shows below, as a call that ran twice.
        for replay in filter(None, self.replayed):
            eventually(partial(self.has_ended, replay), STUCK_SECONDS)
        stored = {turn["id"]: turn for turn in self.all_turns(self.session["id"])}
        if stored.keys() != self.turns.keys():
            return [f"Messages were lost or doubled: {stored.keys() ^ self.turns.keys()}"], states
        for key, sent in self.turns.items():
            turn = stored[key]
            ending = turn["status"] == "stopped" if sent.stopped else REPLY.format(name=sent.name) in turn["reply"]
            if not ending or turn["errors"] or [call["id"] for call in turn["calls"]] != sent.calls:
                broken.append(f"{sent.name} ended badly: {turn}")
            if len(sent.calls) != CALLS_PER_TURN:
                broken.append(f"{sent.name} has {len(sent.calls)} calls")
                continue
            recorded = {change["path"] for change in self.ask("GET", f"turns/{key}/changes")["items"]}
            for index, call in enumerate(turn["calls"]):
                states[call["state"]] += 1
                decision, runs = sent.decisions.get(call["id"]), self.runs(sent, index)
                if self.has_allowance and index != command_in(sent.name):
                    decision = decision or "allow"
                if call["state"] == "succeeded" and f"{sent.name}.{index}" not in recorded:
                    broken.append(f"{sent.name}.{index} was changed, and that was not recorded")
                if (call["state"], runs) not in possible(decision, sent.stopped):
                    broken.append(f"{sent.name}.{index}: decided {decision}, ran {runs} times, and is {call}")
        return broken, states

    def has_ended(self, replay):
        return self.ask("GET", f"replays/{replay}")["turn"]["status"] == "completed"


def possible(decision, stopped):
    """The states that a call may end in, each with how often it may then have run."""
    if decision == "allow":
        cancelled = {("cancelled", 0), ("cancelled", 1)} if stopped else set()
        return {("succeeded", 1), ("unknown", 0), ("unknown", 1)} | cancelled
    return {("denied", 0)} if decision == "deny" else {("cancelled", 0)}
