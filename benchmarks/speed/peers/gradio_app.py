"""Gradio's streaming chat, in the usual way: a `ChatInterface` whose function yields the reply so far."""

import json
from pathlib import Path

import gradio as gr
from openai import OpenAI

client = OpenAI()


def answer(message, history):
    messages = [{"role": item["role"], "content": item["content"]} for item in history]
    messages.append({"role": "user", "content": message})
    reply = ""
    for chunk in client.chat.completions.create(model="scripted", messages=messages, stream=True):
        if token := chunk.choices[0].delta.content:
            reply += token
            yield reply


def stored():
    messages = []
    for turn in json.loads(Path("history.json").read_text()):
        messages.append(gr.ChatMessage(turn["message"], "user"))
        for call in turn["calls"]:
            messages.append(gr.ChatMessage(call["output"], metadata={"title": call["name"], "status": "done"}))
        messages.append(gr.ChatMessage(turn["reply"]))
    return messages


with gr.Blocks(fill_height=True) as demo:
    chat = gr.ChatInterface(answer)
    demo.load(stored, None, chat.chatbot)

demo.launch()
