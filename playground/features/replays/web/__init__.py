"""The comparison of a turn with its replays, and an agent's cases."""
