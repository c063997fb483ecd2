from uuid import UUID

from django.urls import URLPattern, get_resolver, resolve, reverse

EXAMPLES = {"UUIDConverter": UUID(int=1), "IntConverter": 1}


def test_no_address_is_taken_in_by_one_that_stands_above_it():
    routes = [each for each in get_resolver().url_patterns if isinstance(each, URLPattern) and each.name]
    names = [route.name for route in routes]

    def address(route):
        converters = route.pattern.converters.items()
        return reverse(route.name, kwargs={name: EXAMPLES.get(type(kind).__name__, "x") for name, kind in converters})

    assert {"note", "note_create", "note_block_draft", "session"} <= set(names)
    assert [resolve(address(route)).url_name for route in routes] == names
