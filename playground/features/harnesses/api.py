from uuid import UUID

from ninja import Query, Router
from pydantic import BaseModel, ConfigDict

from playground.api.conventions import ApiRequest, Body, Page, Paging, page_of
from playground.features.harnesses.actions import add_harness, remove_harness
from playground.features.harnesses.queries import added_harnesses, harness_of

router = Router(tags=["Harnesses"])


class HarnessIn(Body):
    slug: str
    name: str = ""
    command: list[str]
    env: dict[str, str] = {}


class HarnessOut(BaseModel):
    """Its `env` is a secret, and is never returned."""

    model_config = ConfigDict(from_attributes=True)
    id: UUID
    slug: str
    name: str
    command: list[str]


@router.post("/harnesses", response={201: HarnessOut})
def create_harness(request: ApiRequest, body: HarnessIn) -> HarnessOut:
    """Add any ACP agent. An agent picks it by its slug. Staff only."""
    return HarnessOut.model_validate(add_harness(by=request.user, **body.model_dump()))


@router.get("/harnesses", response=Page[HarnessOut])
def list_harnesses(request: ApiRequest, paging: Query[Paging]) -> Page[HarnessOut]:
    """Those that staff added; `native`, `claude`, `codex` and `pi` are always there. Staff only."""
    return page_of(added_harnesses(request.user), paging, HarnessOut.model_validate)


@router.delete("/harnesses/{harness_id}", response={204: None})
def delete_harness(request: ApiRequest, harness_id: UUID) -> None:
    """409 while an agent uses it. Staff only."""
    remove_harness(harness_of(request.user, harness_id), by=request.user)
