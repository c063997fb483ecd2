"""A prepared statement does what the ORM would have done."""

from uuid import uuid4

from django.db.models.functions import Length
from django.forms.models import model_to_dict

from playground.models.calls import ToolCall
from playground.models.prepared import add_to, insert, prepared, update_rows
from playground.models.sessions import Part, StoredMessage
from playground.queries.loop import call_by_id, streaming_parts


def test_rows_are_read_and_written_as_the_orm_does(chat, model):
    model.says("Café 🙂")
    chat.send("One").completed()
    model.calls("write", path="a.txt", content="x")
    chat.send("Two").waiting_call()
    call, part = ToolCall.objects.get(), Part.objects.get()

    assert update_rows(ToolCall, {"id": call.pk, "state": "running"}, note="late") == 0
    assert update_rows(ToolCall, {"id": call.pk, "state": call.state}, data={"é": [1]}, answer=None) == 1
    (found,) = call_by_id(call.pk)
    assert found.data == {"é": [1]}
    assert model_to_dict(found) == model_to_dict(ToolCall.objects.get())
    assert (found.created_at, found.turn_id) == (call.created_at, call.turn_id)
    assert call_by_id(part.pk) == []

    add_to(Part, part.pk, "text", " 100%s", streaming=True)
    assert Part.objects.get().text == "Café 🙂 100%s"
    assert streaming_parts(part.turn_id) == [(part.pk, "text", len("Café 🙂 100%s"))]


def test_a_row_is_inserted_as_the_orm_would_and_gets_its_number(chat, model):
    model.calls("write", path="a.txt", content="é")
    chat.send().waiting_call()
    call = ToolCall.objects.get()
    whole = ToolCall.objects.values().get()

    insert(ToolCall(**whole | {"id": (twin := uuid4())}))
    message = insert(StoredMessage(session_id=call.session_id, turn_id=call.turn_id, position=9, body={"b": 1, "a": 2}))

    assert ToolCall.objects.values().get(pk=twin) == whole | {"id": twin}
    assert list(StoredMessage.objects.get(pk=message.pk, position=9).body) == ["b", "a"]


def test_lists_joins_and_annotations_work_as_in_the_orm(chat, model, django_assert_num_queries):
    model.says("One.").then_says("Three.")
    chat.send().completed()
    chat.send().completed()
    parts = prepared(lambda ids: Part.objects.filter(pk__in=ids).select_related("turn").annotate(size=Length("text")))
    ids = list(Part.objects.values_list("pk", flat=True))

    with django_assert_num_queries(1):
        assert sorted((part.size, part.turn.status) for part in parts(ids)) == [(4, "completed"), (6, "completed")]
    assert [part.pk for part in parts(ids[:1])] == ids[:1]
    assert parts([]) == []
    first, second = Part.objects.order_by("created_at")
    assert prepared(lambda when: Part.objects.filter(created_at__gt=when))(first.created_at) == [second]
