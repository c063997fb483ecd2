"""A turn on an outside harness, from starting it to naming how it ended."""

from playground.actions.transcript import give_notice
from playground.actions.turns import complete_turn, fail_turn, open_step
from playground.domain.config import DEMO
from playground.domain.errors import Invalid
from playground.domain.messages import AssistantMessage
from playground.domain.results import system_prompt
from playground.domain.shapes import Json, count_at, text_at
from playground.domain.steps import Reply, StepRequest
from playground.domain.tools import BUILTIN
from playground.features.harnesses.actions import close_step, expire_calls, remember_session
from playground.features.harnesses.engine.harness import Harness, text_block
from playground.features.harnesses.engine.link import Refused, failure
from playground.features.harnesses.engine.presets import Profile
from playground.features.harnesses.engine.setup import HarnessError, Setup
from playground.features.harnesses.queries import cannot_honour, loose_ends, memory_for, profile_named, was_interrupted
from playground.features.harnesses.worker import FOLDERS
from playground.features.harnesses.worker.exchange import Exchange
from playground.features.harnesses.worker.hosting import hosted, while_allowed
from playground.features.harnesses.worker.prompts import additions_in, prompt_for
from playground.models.threads import db
from playground.queries.history import history_of
from playground.queries.model_keys import endpoint_for
from playground.toolsets.tool import prompt_sections, tools_for
from playground.worker.run import Run

FOLLOW_UPS = 10
CUT_OFF = {
    "max_tokens": "The model reached its output limit, so its reply is cut off.",
    "max_turn_requests": "{name} reached its own limit of steps for one turn, so it may not have finished.",
    "ceiling": "{name} reached the agent's limit of {limit} for one turn, so it may not have finished.",
}
ENDINGS = CUT_OFF | {
    "refusal": "The model refused to go on.",
    "cancelled": "{name} ended the turn early.",
    "denial": "{name} ends its turn when a call is denied. Send a message to say what it should do instead.",
    "wordless": "{name} ended the turn without a reply.",
}
INTERRUPTED = (
    "The server stopped during this turn, and the harness with it. Any approval that was waiting has expired. "
    "Your next message continues the session."
)


async def take_turn(run: Run) -> None:
    claim, context = run.claim, run.context
    profile = await db(profile_named, context.config.harness)
    try:
        if await db(was_interrupted, context.turn):
            raise HarnessError(f"{profile.name} was interrupted", INTERRUPTED)
        setup = await _setup(run, profile)
        try:
            if profile.ungated:
                await run.watchers.begin(None)
            ending, limit = await while_allowed(run, setup, _converse(run, setup))
        finally:
            await run.watchers.finish()
    except HarnessError as error:
        await db(expire_calls, claim)
        await db(fail_turn, claim, error.headline, error.detail)
        return
    if ending in ENDINGS:
        await db(give_notice, claim, ENDINGS[ending].format(name=profile.name, limit=limit))
    await db(complete_turn, claim, at_ceiling=ending in CUT_OFF)


async def _setup(run: Run, profile: Profile) -> Setup:
    context, config = run.context, run.context.config
    if faults := cannot_honour(profile, config):
        raise Invalid(" ".join(faults))
    picks_model = not profile.providers or config.model == DEMO
    tools = await tools_for(context)
    return Setup(
        profile,
        context.workspace.root,
        FOLDERS / str(context.session.pk),
        instructions=system_prompt(config, await prompt_sections(context)),
        toolsets=tuple(config.toolsets),
        tools=tuple(tool.spec for tool in tools if tool.spec.source != BUILTIN),
        unlisted=tuple(tool.spec.identity for tool in tools if tool.hidden),
        endpoint=None if picks_model else await db(endpoint_for, context.user, config),
        effort=config.effort,
        hidden=context.workspace.hidden,
    )


async def _converse(run: Run, setup: Setup) -> tuple[str, str]:
    """How the turn ended, and the limit that it reached, if any."""
    claim, turn = run.claim, run.context.turn
    memory = await db(memory_for, turn)
    loose = await db(loose_ends, memory, with_notes=setup.profile.notes == "later") if memory else []
    async with hosted(claim.session_id, setup, memory.remote_id if memory else "") as harness:
        harness.cost = memory.cost if memory and harness.remembers else 0
        history = await db(history_of, claim.session_id)
        prompt = prompt_for(harness, history.messages, loose, retry=await db(turn.steps.exists))
        await db(remember_session, claim, harness.session_id, harness.cost)
        for _ in range(FOLLOW_UPS):
            ending, exchange = await _step(run, harness, prompt)
            if not (notes := exchange.gatekeeper.notes) or not harness.reusable:
                break
            prompt = [text_block(note) for note in notes]
        return ending, exchange.limit


async def _step(run: Run, harness: Harness, prompt: list[Json]) -> tuple[str, Exchange]:
    """How the prompt ended, and all that happened during it."""
    claim, setup = run.claim, harness.setup
    history = await db(history_of, claim.session_id)
    listed = [tool for tool in setup.tools if tool.identity not in setup.unlisted]
    sent = {"harness": setup.profile.slug, **additions_in(prompt, history.messages)}
    model = setup.endpoint.model if setup.endpoint else setup.profile.slug
    step = await db(open_step, claim, model, StepRequest(setup.instructions, [], listed, sent), history.ranges, None)
    exchange = Exchange(run, harness, step.pk)
    harness.reusable = False
    try:
        result = await exchange.hold(prompt)
    except Refused:
        harness.reusable = not await db(expire_calls, claim)
        raise
    harness.instructed = harness.remembers = True
    # Whatever it has left open ends with its process.
    left_open = await db(expire_calls, claim)
    notes = exchange.gatekeeper.notes
    harness.reusable = result is not None and (bool(notes) or not left_open)
    if (error := exchange.reader.error) is not None:
        raise failure(setup.profile, harness.link.redact(error) or "its model reported an error")
    ending = "ceiling" if result is None else text_at(result, "stopReason")
    text = "\n\n".join(filter(str.strip, exchange.said))
    if ending not in ENDINGS and not text and not exchange.tracker.entries:
        detail = "It gave no cause. Most often its model failed: check its sign-in, its model and its quota."
        raise HarnessError(f"{setup.profile.name} ended the turn without a reply", detail)
    await db(close_step, claim, step.pk, _reply(harness, exchange, text, result), exchange.writer.first_token_at)
    await db(remember_session, claim, harness.session_id, harness.cost)
    if ending == "cancelled" and exchange.gatekeeper.denied:
        return "denial", exchange
    return ending if text or ending in ENDINGS else "wordless", exchange


def _reply(harness: Harness, exchange: Exchange, text: str, result: Json | None) -> Reply:
    harness.cost = harness.cost if exchange.reader.cost is None else exchange.reader.cost
    read = sum(count_at(result, "usage", key) for key in ("inputTokens", "cachedReadTokens", "cachedWriteTokens"))
    return Reply(
        AssistantMessage(text=text),
        read,
        count_at(result, "usage", "outputTokens"),
        exchange.cost,
        cached_tokens=count_at(result, "usage", "cachedReadTokens"),
        context_tokens=exchange.reader.context[0],
        context_window=exchange.reader.context[1],
    )
