from playground.domain.conditions import Finding
from playground.models.threads import db
from playground.queries.endpoints import key_findings


async def check() -> list[Finding]:
    return await db(key_findings)
