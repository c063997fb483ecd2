"""Users, workers and replaced workers act in any order. The promises about turns, calls, the queue and grants hold."""

from collections import Counter
from contextlib import suppress
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from playground.actions.agents import create_agent
from playground.actions.calls import Assessment, record_outcome, start_call
from playground.actions.decisions import approve_call, deny_call
from playground.actions.grants import revoke_grant
from playground.actions.log import Superseded
from playground.actions.queue import remove_queued, resume_queue, send_message
from playground.actions.restarts import retry_turn, rewind_to, send_now
from playground.actions.sessions import create_session
from playground.actions.turns import Due, claim_turn, fail_turn, open_step, record_reply, stop_session, whats_due
from playground.bus.jobs import set_runner
from playground.domain.config import parse_config
from playground.domain.errors import Conflict
from playground.domain.gate import Subject
from playground.domain.messages import AssistantMessage, CallRequest
from playground.domain.states import ACTIVE_TURN, CALL_MOVES, OPEN_CALL
from playground.domain.steps import Reply, StepRequest
from playground.domain.tools import ToolResult
from playground.queries.history import history_of

PERMISSIONS = {"mode": "ask", "rules": {"builtin:ls": "allow", "builtin:edit": "deny"}}
TOOLS = st.sampled_from(["bash", "bash", "write", "ls", "edit"])
PICK = st.integers(0, 5)
seen = Counter()


def pick(items, number):
    items = list(items)
    return items[number % len(items)] if items else None


def assessed(tool):
    return Assessment(Subject("builtin", tool), schema={"type": "object"})


class Playground(RuleBasedStateMachine):
    def __init__(self, user):
        super().__init__()
        self.user = user
        self.agent = create_agent(user, parse_config({"name": "A", "permissions": PERMISSIONS}))
        self.session = create_session(self.agent)
        self.jobs, self.replaced, self.claim, self.in_hand = [], [], None, None
        self.accepted, self.approved, self.denied, self.granted, self.started = set(), set(), set(), set(), set()
        self.logged, self.seq = {}, 0
        set_runner(lambda turn_id, _: self.jobs.append(turn_id))
        self.send()

    def turns(self, **filters):
        return self.session.turns.filter(**filters).order_by("position")

    @rule()
    def send(self):
        self.accepted.add(send_message(self.session, "Go").pk)

    @rule(number=PICK, verb=st.sampled_from(["allow", "allow", "always", "deny"]), any_call=st.booleans())
    def decide(self, number, verb, any_call):
        calls = self.session.calls.order_by("seq")
        if call := pick(calls if any_call else calls.filter(state="waiting"), number):
            try:
                if verb == "deny":
                    self.denied.add(deny_call(call, by=self.user).pk)
                else:
                    self.approved.add(approve_call(call, by=self.user, always=verb == "always").pk)
            except Conflict:
                assert call.state != "waiting"
            else:
                assert call.state == "waiting"
                self.granted |= {call.tool_name} if verb == "always" else set()

    @precondition(lambda self: self.granted)
    @rule(number=PICK)
    def revoke(self, number):
        grant = pick(self.agent.grants.filter(revoked_at=None).order_by("tool_name"), number)
        revoke_grant(grant, by=self.user)
        self.granted.remove(grant.tool_name)

    @rule(number=PICK, verb=st.sampled_from(["stop", "resume", "remove", "send now", "retry", "rewind"]))
    def steer(self, number, verb):
        turn = pick(self.turns().reverse(), number)
        with suppress(Conflict):
            if verb == "rewind":
                self.accepted.add(rewind_to(turn, "Again").pk)
            elif verb in ("stop", "resume"):
                (stop_session if verb == "stop" else resume_queue)(self.session)
            else:
                {"remove": remove_queued, "send now": send_now, "retry": retry_turn}[verb](turn)

    @rule(moves=st.integers(1, 6), tools=st.lists(TOOLS, max_size=3))
    def work(self, moves, tools):
        for _ in range(moves):
            try:
                self.move(tools)
            except Superseded:
                self.replaced.append((self.claim, self.in_hand))
                self.claim = self.in_hand = None

    @rule(tools=st.lists(TOOLS, min_size=1, max_size=3))
    def work_up_to_a_call(self, tools):
        self.work(3, tools)

    def move(self, tools):
        """One write of `advance`."""
        if self.claim is None:
            self.claim = claim_turn(self.jobs.pop(0)) if self.jobs else None
        elif self.in_hand:
            record_outcome(self.claim, self.in_hand, ToolResult("ok"))
            self.in_hand = None
        elif (due := whats_due(self.claim)) is Due.NOTHING:
            self.claim = None
        elif due is Due.STEP:
            self.take_step(tools)
        elif call := start_call(self.claim, due[0].pk, assessed(due[0].tool_name)):
            self.check_start(call)
            self.in_hand = call.pk

    def take_step(self, tools):
        messages = history_of(self.session.pk).messages
        asked = [call.id for message in messages for call in getattr(message, "calls", [])]
        answered = [message.call_id for message in messages if hasattr(message, "call_id")]
        assert asked == answered, "Every call gets one result, in order, before the next request."
        requests = [CallRequest(id=uuid4().hex, name=tool, arguments={}) for tool in tools]
        step = open_step(self.claim, "demo", StepRequest("", [], [], {}), [], None)
        reply = Reply(AssistantMessage(text="Hm.", calls=requests), 1, 1)
        record_reply(self.claim, step.pk, reply, [(request, assessed(request.name)) for request in requests], None)

    def check_start(self, call):
        assert call.pk not in self.started | self.denied
        assert call.tool_name == "ls" or call.pk in self.approved or call.tool_name in self.granted
        assert call.tool_name != "edit"
        assert not call.turn.calls.filter(seq__lt=call.seq, state__in=OPEN_CALL).exists()
        self.started.add(call.pk)
        seen[f"started by {call.basis}"] += 1

    @precondition(lambda self: self.claim)
    @rule(fails=st.booleans())
    def break_down(self, fails):
        """The provider fails for good, or the worker goes silent and its job is given to another."""
        if fails:
            with suppress(Superseded):
                fail_turn(self.claim, "Failed", "")
        self.replaced.append((self.claim, self.in_hand))
        turn_id, self.in_hand = self.claim.turn_id, None
        self.claim = claim_turn(turn_id) if turn_id not in self.jobs else claim_turn(self.take_job(turn_id))

    def take_job(self, turn_id):
        self.jobs.remove(turn_id)
        return turn_id

    @precondition(lambda self: self.replaced)
    @rule(number=PICK)
    def wake_a_replaced_worker(self, number):
        claim, call_id = pick(self.replaced, number)
        with pytest.raises(Superseded):
            record_outcome(claim, call_id, ToolResult("late")) if call_id else whats_due(claim)

    @invariant()
    def no_turn_is_lost_or_stuck(self):
        self.session.refresh_from_db()
        turns = list(self.turns())
        active = [turn for turn in turns if turn.status in ACTIVE_TURN]
        open_calls = list(self.session.calls.filter(state__in=OPEN_CALL).order_by("seq"))
        assert {turn.pk for turn in turns} == self.accepted
        assert [turn.status for turn in active] == ([] if self.session.status == "idle" else [self.session.status])
        assert {call.turn_id for call in open_calls} <= {turn.pk for turn in active}
        assert active or all(turn.paused for turn in turns if turn.status == "queued")
        for turn in active:
            held = self.claim and (self.claim.turn_id, self.claim.attempt) == (turn.pk, turn.attempt)
            waits = turn.status == "waiting" and open_calls[0].state == "waiting"
            assert bool(held) + self.jobs.count(turn.pk) + (turn.suspended and waits) == 1

    @invariant()
    def the_log_tells_each_calls_story(self):
        for event in self.session.events.filter(seq__gt=self.seq).order_by("seq"):
            self.seq += 1
            assert event.seq == self.seq
            seen[event.kind] += 1
            if event.kind.startswith("call_") and (state := event.kind.removeprefix("call_")) != "updated":
                before = self.logged.get(event.call_id)
                assert state in (CALL_MOVES.get(before, ()) if before else ["pending"])
                self.logged[event.call_id] = state
        assert self.logged == dict(self.session.calls.values_list("pk", "state"))
        assert set(self.agent.grants.filter(revoked_at=None).values_list("tool_name", flat=True)) == self.granted


def test_any_order_of_actions_keeps_the_promises(transactional_db, owner):
    quick = settings(
        max_examples=10,  # After ten, Hypothesis spends half of its time on near copies of one story.
        stateful_step_count=40,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    wanted = {"started by user", "started by grant", "call_unknown", "call_cancelled", "grant_revoked", "turn_failed"}
    try:
        # One seed does not always reach every story.
        for number in range(40):
            run_state_machine_as_test(seed(number)(lambda: Playground(owner)), settings=quick)
            if number and wanted <= seen.keys():
                break
    finally:
        set_runner(None)

    assert wanted - seen.keys() == set(), seen
