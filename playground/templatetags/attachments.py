from django import template

from playground.domain import attachments
from playground.queries.attachments import why_unseen

register = template.Library()
register.filter(why_unseen)


@register.simple_tag
def file_limits() -> dict[str, int]:
    return {"mb": attachments.FILE_MB, "count": attachments.MOST_FILES}
