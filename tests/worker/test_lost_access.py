"""What staff take from a user is gone at the turn's next step or call, not only at its next turn."""

import pytest
from django.contrib.auth.models import User
from django.db import connection

from playground.models.events import ErrorEvent
from tests.scripted import calls


@pytest.mark.parametrize(("lost", "why"), [("is_active", "deactivated"), ("is_staff", "Only staff")])
def test_a_running_turn_starts_no_call_for_a_user_who_lost_access(lost, why, chat, model, tmp_path):
    def revoke_and_call(body):
        User.objects.filter(pk=chat.user.pk).update(**{lost: False})
        connection.close()
        return calls("write", path="late", content="x")

    model.responds(revoke_and_call).then_says("Done.")
    turn = chat.configure(workspace=str(tmp_path), permissions={"mode": "allow"}).send()

    turn.reaches("failed")
    assert why in ErrorEvent.objects.get().detail
    assert not (tmp_path / "late").exists()
