"""Sizes above what users really bring. Past one, the refusal names it."""

MESSAGE_CHARS = 200_000
NOTE_CHARS = 4_000
QUEUE_LENGTH = 50
ARGUMENT_CHARS = 2_000_000
JSON_DEPTH = 64
RESULT_CHARS = 100_000
"""The most of one result that a model is sent. Our own tools cap themselves below it."""
OUTPUT_CHARS = 20_000_000
"""The most of one result that is stored."""
