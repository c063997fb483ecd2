"""A self-hosted playground for tool-using agents."""
