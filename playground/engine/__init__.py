"""Models, tools and harnesses at work. Async, with no Django and no storage."""
