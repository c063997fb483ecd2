from django.utils import timezone

from playground.models.calls import DatabaseCopy


def notice_restore(mark: str) -> None:
    """A restored database knows nothing of the calls that ran after its backup was taken."""
    known, _ = DatabaseCopy.objects.get_or_create(pk=1, defaults={"mark": mark})
    if known.mark != mark:
        DatabaseCopy.objects.update(mark=mark, restored_at=timezone.now())
