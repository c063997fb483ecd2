"""What the playground needs to know of the user's git. It never runs anything that a repository configures."""
