"""How each app's name is spelled."""

from collections.abc import Collection

from playground.models.apps import App


def app_names(slugs: Collection[str]) -> dict[str, str]:
    """One lookup for a page of rows. A slug that is missing here is title-cased by the resolver."""
    apps = App.objects.filter(slug__in=slugs) if slugs else []
    return {app.slug: name for app in apps if (name := app.name or app.server_title)}
