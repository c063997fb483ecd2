"""The tools with which an agent works on itself. They act for the session's user, on the session's own agent."""
