from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("playground", "0015_deleted_imports"),
    ]

    # Only the names in Python change. Columns and indexes stay as they are.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveIndex("turn", "playground__status_79be2e_idx"),
                migrations.RenameField("turn", "parked", "suspended"),
                migrations.AlterField(
                    "turn",
                    "suspended",
                    models.BooleanField(
                        db_column="parked", default=False, help_text="Unfinished, but given to no worker."
                    ),
                ),
                migrations.AddIndex(
                    "turn", models.Index(fields=["status", "suspended"], name="playground__status_79be2e_idx")
                ),
                migrations.RemoveIndex("toolcall", "parked_calls"),
                migrations.RenameField("toolcall", "parked_until", "result_due_at"),
                migrations.AlterField(
                    "toolcall", "result_due_at", models.DateTimeField(db_column="parked_until", null=True)
                ),
                migrations.AddIndex(
                    "toolcall",
                    models.Index(
                        condition=models.Q(("result_due_at__isnull", False)),
                        fields=["result_due_at"],
                        name="parked_calls",
                    ),
                ),
                migrations.RenameField("skillversion", "remarks", "warnings"),
                migrations.AlterField(
                    "skillversion",
                    "warnings",
                    models.JSONField(
                        blank=True, db_column="remarks", default=list, help_text="Where it strays from the format."
                    ),
                ),
                migrations.AlterField(
                    "step",
                    "learnt",
                    models.JSONField(help_text="A `Learnt`, for the session's next step on this model.", null=True),
                ),
            ]
        ),
    ]
