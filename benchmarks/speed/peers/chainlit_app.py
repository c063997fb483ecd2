"""Chainlit's streaming chat, in the usual way: one message, and `stream_token` for each token."""

import json
from pathlib import Path

import chainlit as cl
from openai import AsyncOpenAI

client = AsyncOpenAI()


@cl.on_chat_start
async def start():
    cl.user_session.set("history", [])
    # One event with the whole thread is how Chainlit resumes a stored chat. This spares it the database.
    if turns := json.loads(Path("history.json").read_text()):  # noqa: ASYNC240
        steps = [step for number, turn in enumerate(turns) for step in steps_of(number, turn)]
        await cl.context.emitter.resume_thread({"id": "stored", "steps": steps, "elements": [], "metadata": {}})


def steps_of(number, turn):
    steps = [{"type": "user_message", "name": "User", "output": turn["message"]}]
    steps += [{"type": "tool", "showInput": "json", **call} for call in turn["calls"]]
    steps += [{"type": "assistant_message", "name": "Assistant", "output": turn["reply"]}]
    when = dict.fromkeys(["createdAt", "start", "end"], "2026-01-01T00:00:00Z")
    return [{"id": f"{number}-{index}", "threadId": "stored", **when, **step} for index, step in enumerate(steps)]


@cl.on_message
async def answer(message: cl.Message):
    history = cl.user_session.get("history")
    history.append({"role": "user", "content": message.content})
    reply = cl.Message(content="")
    async for chunk in await client.chat.completions.create(model="scripted", messages=history, stream=True):
        if token := chunk.choices[0].delta.content:
            await reply.stream_token(token)
    history.append({"role": "assistant", "content": reply.content})
    await reply.update()
