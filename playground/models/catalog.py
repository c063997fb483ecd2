from django.db import models

from playground.models.base import Row

LONGEST_SLUG = 200


def catalog_key(slug: str) -> str:
    """Harnesses and gateways differ in case and in `_` for `-`, and one name must cover them all."""
    return slug.strip().lower().replace("_", "-")


class AppName(Row):
    """How staff want an app spelled. The app need not be connected here: it may be behind a gateway or a harness."""

    slug = models.CharField(
        max_length=LONGEST_SLUG,
        unique=True,
        help_text="As in a tool's name: “github” in github:create_issue, “slack” in SLACK_SEND_MESSAGE.",
    )
    name = models.CharField(
        max_length=40, help_text="How sentences spell it, in old rows too: GitHub, Google Calendar."
    )

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.slug = catalog_key(self.slug)
