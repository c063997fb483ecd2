"""The JSON API. A module here that has a `router` is mounted under /api/."""
