"""One step: fit the history, ask the model until it answers, and gate the calls that it makes."""

import asyncio
import random
from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from playground.actions.transcript import advise, give_notice
from playground.actions.turns import cut_step_short, open_step, record_reply, record_summary
from playground.domain import cuts
from playground.domain.cuts import FEWER_PICTURES, clip_results, drops_work, fewer_pictures, plan_cut, summary_size
from playground.domain.messages import AssistantMessage, Message
from playground.domain.results import system_prompt
from playground.domain.steps import (
    ContextOverflow,
    Endpoint,
    ModelBusy,
    ModelError,
    ModelGlitch,
    Reply,
    RequestTooLarge,
    StepRequest,
)
from playground.domain.text import storable
from playground.domain.trimming import Learnt, Room, Trim, bytes_in, fixed_size, size_of, without_middle
from playground.engine.providers import stream_step, window_of
from playground.models.threads import db
from playground.queries.history import History, current_trim, history_of, learnt_of, quotes_in
from playground.queries.model_keys import endpoint_for
from playground.toolsets.tool import Tool, prompt_sections
from playground.worker.calls import assess_request
from playground.worker.run import Run
from playground.worker.writer import Writer

MOST_REFUSALS = 10
BACKOFF_SECONDS = (1, 2, 4, 8, 16)
GLITCH_RETRIES = 3
LONGEST_WAIT_SECONDS = 120
_INTO_RESERVE = 1.08
"""A summary request may pass the budget by this much: it is what the budget leaves room for."""


@dataclass(frozen=True)
class Answer:
    step_id: UUID
    reply: Reply
    first_token_at: datetime | None


async def take_step(run: Run, tools: list[Tool]) -> bool:
    """Returns whether the model made calls, and so whether the turn goes on."""
    claim, context = run.claim, run.context
    endpoint, learnt, history, trim = await db(_groundwork, run)
    system = system_prompt(context.config, await prompt_sections(context))
    bare = StepRequest(system, [], [tool.spec for tool in tools if not tool.hidden], fallbacks=learnt.fallbacks)
    room = learnt.room(await window_of(endpoint), fixed_size(bare))
    answer, room = await _ask_within(run, endpoint, bare, history, trim, room)
    used = room.used + answer.reply.output_tokens
    reply = replace(answer.reply, context_tokens=used, context_window=room.window)
    if context.config.max_cost and reply.cost is None:
        await db(advise, claim, f"What {endpoint.model} costs is not known, so the cost limit can’t stop it.")
    learnt = Learnt(limit=room.limit, size=room.last_size, tokens=room.last_tokens, fallbacks=reply.fallbacks)
    calls = [await assess_request(context, tools, call) for call in reply.message.calls]
    await db(record_reply, claim, answer.step_id, reply, calls, answer.first_token_at, learnt)
    return bool(calls)


def _groundwork(run: Run) -> tuple[Endpoint, Learnt, History, Trim]:
    """All that a step reads before it asks, in one visit to the database."""
    endpoint, session_id = endpoint_for(run.context.user, run.context.config), run.claim.session_id
    trim = current_trim(session_id)
    return endpoint, learnt_of(session_id, endpoint.model), history_of(session_id, dropped=trim.dropped), trim


async def _ask_within(
    run: Run, endpoint: Endpoint, bare: StepRequest, history: History, trim: Trim, room: Room
) -> tuple[Answer, Room]:
    """Ask with as much of the history as fits, and with less for as long as the provider finds it too much."""
    trim, notice = await fit(run, endpoint, bare, history, trim, room.budget)
    refusals = 0
    while True:
        sent = history.size_with(trim)
        try:
            answer = await ask(run, endpoint, bare, history, trim, notice=notice)
        except ContextOverflow as overflow:
            if (refusals := refusals + 1) == MOST_REFUSALS:
                raise
            # What a picture weighs is the least sure part of our count, so it goes before text is rationed for good.
            is_surprise = isinstance(overflow, RequestTooLarge) or room.should_have_fitted(sent, overflow.window)
            if is_surprise and (lighter := fewer_pictures(history.messages, trim)) != trim:
                trim, notice = lighter, ""
                await db(give_notice, run.claim, FEWER_PICTURES, topic="pictures")
                continue
            room = room.after_refusal(sent, overflow.window)
            trim, notice = await fit(run, endpoint, bare, history, trim, room.budget)
            if history.size_with(trim) >= sent:
                raise
        else:
            return answer, replace(room, last_size=room.fixed + sent, last_tokens=answer.reply.input_tokens)


async def ask(
    run: Run, endpoint: Endpoint, bare: StepRequest, history: History, trim: Trim, *, notice: str = ""
) -> Answer:
    """Send one request, on the record, and again while the failure is one that may pass.

    `bare` lacks only its messages. `notice` tells of a cut that this request is the first to have.
    """
    claim, request = run.claim, replace(bare, messages=trim.apply(history.messages), memo=history.memo)
    failures: list[ModelBusy] = []
    while True:
        stored = None if trim == Trim() else trim
        step = await db(open_step, claim, endpoint.model, request, history.ranges, stored, "" if failures else notice)
        writer = Writer(claim, step.pk)
        try:
            reply = await _listen(endpoint, request, writer, aloud=not trim.ask)
        except ModelBusy as busy:
            await db(cut_step_short, claim, step.pk)
            failures.append(busy)
            await _back_off(run, failures)
        else:
            return Answer(step.pk, reply, writer.first_token_at)


async def _listen(endpoint: Endpoint, request: StepRequest, writer: Writer, *, aloud: bool) -> Reply:
    async with writer, aclosing(stream_step(endpoint, request)) as stream:
        async for item in stream:
            if isinstance(item, Reply):
                return item
            if aloud:
                await writer.take(item)
    raise ModelError("The model's reply was cut off", "Retry, or check the model's server.")


async def _back_off(run: Run, failures: list[ModelBusy]) -> None:
    busy, retry = failures[-1], len(failures)
    most = len(BACKOFF_SECONDS)
    if isinstance(busy, ModelGlitch):
        most = min(most, GLITCH_RETRIES + sum(not isinstance(failure, ModelGlitch) for failure in failures))
    if retry > most or (busy.retry_after or 0) > LONGEST_WAIT_SECONDS:
        raise busy
    seconds = BACKOFF_SECONDS[retry - 1] * random.uniform(1, 1.25) if busy.retry_after is None else busy.retry_after
    await db(give_notice, run.claim, f"{busy.headline.rstrip('.')}. Retrying in {seconds:.0f} s ({retry} of {most}).")
    await asyncio.sleep(seconds)


async def fit(
    run: Run, endpoint: Endpoint, bare: StepRequest, history: History, current: Trim, budget: int | None
) -> tuple[Trim, str]:
    """The trim to send, with the model's summary in place of older work, and what to tell the user of a new cut."""
    messages = history.messages
    if budget is None or history.size_with(current) <= budget:
        return current, ""
    quotes = await db(quotes_in, run.claim.session_id, history)
    cut, size, failure = plan_cut(messages, current, budget, quotes), summary_size(budget), ""
    if cut is current:
        return await _clipped(run, messages, current, budget), ""
    if drops_work(messages, current, cut) or bytes_in(current.summary) > size:
        # Up to the model's last message, the history is exactly the last request, which the provider has cached.
        last = max(index for index, message in enumerate(messages) if isinstance(message, AssistantMessage))
        try:
            summary = await _summarise(run, endpoint, bare, history.until(max(last, cut.dropped)), current, budget)
        except ModelError as error:
            failure = error.headline
            summary = cuts.stand_in(current.summary, messages[current.dropped : cut.dropped], size)
        cut = cut.model_copy(update={"summary": storable(without_middle(summary, size))})
    return await _clipped(run, messages, cut, budget), cuts.cut_notice(messages, cut, quotes, failure)


async def _clipped(run: Run, messages: list[Message], trim: Trim, budget: int) -> Trim:
    clipped = clip_results(messages, trim, budget)
    if clipped != trim:
        await db(give_notice, run.claim, cuts.CLIPPED, topic="clipped")
    return clipped


async def _summarise(
    run: Run, endpoint: Endpoint, bare: StepRequest, history: History, current: Trim, budget: int
) -> str:
    failure = ModelError("The model wrote none")
    for request, trim in _ways_to_ask(bare, history, current, budget):
        try:
            answer = await ask(run, endpoint, request, history, trim)
        except ModelBusy:
            raise  # It has had its retries.
        except ModelError as error:
            failure = error
            continue
        await db(record_summary, run.claim, answer.step_id, answer.reply)
        message = answer.reply.message
        if message.text.strip() and not message.calls:
            return message.text.strip()
    raise failure


def _ways_to_ask(bare: StepRequest, history: History, current: Trim, budget: int) -> Iterator[tuple[StepRequest, Trim]]:
    """First as one more message of the conversation, which the cache serves.

    Then as a shortened record with no tools, for a history too long for that, or a model that would rather go on.
    """
    question, sent = cuts.ask_for_summary(summary_size(budget)), current.apply(history.messages)
    if size_of(sent) + bytes_in(question) <= budget * _INTO_RESERVE:
        # The tools stay on offer: to withdraw or forbid them would change the start of the prompt.
        yield bare, current.model_copy(update={"ask": question})
    record = cuts.record_of(sent, budget * 2 // 3)
    yield (
        replace(bare, system=cuts.SUMMARISER, tools=[]),
        Trim(dropped=len(history.messages), ask=f"{record}\n\n{question}"),
    )
