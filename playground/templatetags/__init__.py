"""Template tags and filters, one subject a module."""
