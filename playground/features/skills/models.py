from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from playground.models.base import Row


class Skill(Row):
    user = models.ForeignKey(User, models.CASCADE, related_name="skills")
    name = models.CharField(max_length=64)
    head = models.ForeignKey("SkillVersion", models.SET_NULL, null=True, related_name="+", editable=False)
    removed = models.BooleanField(default=False, help_text="It is not offered, but revisions that have it keep it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="skill_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("skill", args=[self.pk])

    @property
    def current(self) -> "SkillVersion":
        assert self.head is not None  # set in the transaction that creates the skill
        return self.head


class SkillFile(Row):
    """Immutable, and shared by the versions in which it is the same."""

    skill = models.ForeignKey(Skill, models.CASCADE, related_name="files")
    path = models.TextField()
    size = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    data = models.BinaryField()


class SkillVersion(Row):
    """Immutable, so that a revision which names it runs the same for good."""

    skill = models.ForeignKey(Skill, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    description = models.TextField()
    text = models.TextField(help_text="The whole SKILL.md.")
    warnings = models.JSONField(
        default=list, blank=True, db_column="remarks", help_text="Where it strays from the format."
    )
    digest = models.CharField(max_length=64)
    files = models.ManyToManyField(SkillFile, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["skill", "number"], name="skill_version_number")]

    def __str__(self) -> str:
        return f"{self.skill.name} v{self.number}"
