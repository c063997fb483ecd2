from playground.domain.messages import UserMessage
from playground.models.sessions import Turn


def user_message(turn: Turn) -> UserMessage:
    """A turn's message as the model gets it."""
    return UserMessage(text=turn.message)
