"""The tools that an agent can be given, bound to our own data."""
