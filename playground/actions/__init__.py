"""Every write, as a named function that announces its change after the commit."""
