from django.contrib.auth.models import User
from django.db import models

from playground.models.calls import ToolCall
from playground.models.sessions import Session, Turn


class ImportedSession(models.Model):
    """Where a session came from, and where its import goes on."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="imported")
    key = models.CharField(max_length=64, unique=True, help_text="A digest of its user, program and id.")
    parent = models.CharField(max_length=64, blank=True, db_index=True, help_text="For a subagent, its parent's key.")
    family = models.TextField(blank=True, help_text="The id of the session that it and its forks began as.")
    thread = models.TextField(help_text="Its program's id for it.")
    continues = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    file = models.TextField()
    folder = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    model = models.TextField(blank=True)
    unknown_records = models.PositiveIntegerField(default=0)
    broken_lines = models.PositiveIntegerField(default=0)
    place = models.JSONField(default=dict, help_text="An `actions.writing.Place`.")
    grown_at = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return self.file


class DeletedImport(models.Model):
    """A session that was deleted here, or a record of it. Neither its log nor a fork's must bring it back."""

    key = models.CharField(max_length=64, primary_key=True, help_text="As its `ImportedSession` had.")
    deleted_with = models.CharField(max_length=64, db_index=True, help_text="Its own key, or its top session's.")

    def __str__(self) -> str:
        return self.key


class SeenRecord(models.Model):
    """A record that has come in, so that no copy of it does."""

    digest = models.BigIntegerField(primary_key=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.digest)


class LogFile(models.Model):
    """Only saves time: without it the file is read from its start, and what was seen is passed over."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A digest of its user and path.")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="+", help_text="Null if deleted.")
    stamp = models.CharField(max_length=100, blank=True, help_text="Its size and times, once it is read to its end.")
    cursor = models.JSONField(help_text="An `engine.Cursor`.")

    def __str__(self) -> str:
        return self.key


class LoggedEdit(models.Model):
    """What a call did to one file, or asked to do."""

    call = models.ForeignKey(ToolCall, models.CASCADE, related_name="logged_edits")
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="logged_edits")
    path = models.TextField()
    kind = models.CharField(max_length=10)
    diff = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.path


class BatchWords(models.Model):
    """The different words of one batch of a session, so that a search reads only the turns that may hold its own."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    at = models.DateTimeField()
    turns = models.JSONField()
    words = models.TextField(help_text="On SQLite, triggers keep a trigram index of these.")

    def __str__(self) -> str:
        return str(self.session_id)
