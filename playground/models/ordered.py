import json
from typing import Any

from django.db import models


class OrderedJSONField(models.JSONField):
    """JSON whose keys keep their order, as a form's fields must. PostgreSQL's `jsonb` would sort them by length.

    It is text there, so it can't be looked up by key.
    """

    def db_type(self, connection: Any) -> str | None:
        return "text" if connection.vendor == "postgresql" else super().db_type(connection)

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        return json.dumps(value if prepared else self.get_prep_value(value))
