"""One worker's hold on one turn."""

from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from playground.actions.log import Claim
from playground.domain.errors import Forbidden
from playground.engine.workspace import Workspace
from playground.models.sessions import Turn
from playground.queries.agents import staff_only_part
from playground.toolsets.tool import TurnContext


@dataclass(frozen=True)
class Run:
    claim: Claim
    context: TurnContext


def load_run(claim: Claim) -> Run:
    turn = Turn.objects.select_related("revision", "session__user", "session__agent__head").get(pk=claim.turn_id)
    session, config = turn.session, turn.config
    if not session.user.is_active:
        raise Forbidden("This account has been deactivated.")
    # The user may have been staff when the setup was saved.
    if not session.user.is_staff and (part := staff_only_part(config)):
        raise Forbidden(f"Only staff can run an agent that has {part}. Remove that from its setup.")
    folder = session.agent.folder_for(config)
    if not config.workspace:
        folder.mkdir(parents=True, exist_ok=True)
    workspace = Workspace(folder, _private_paths(), config.sandbox.network, tuple(map(Path, config.sandbox.folders)))
    return Run(claim, TurnContext(session.user, session.agent, session, turn, config, workspace))


def _private_paths() -> tuple[Path, ...]:
    home, database = Path(settings.PLAYGROUND_HOME), settings.DATABASES["default"]
    file = Path(str(database["NAME"])).resolve()
    if "sqlite" not in str(database["ENGINE"]) or file.is_relative_to(home):
        return (home,)
    return (home, *(file.with_name(file.name + suffix) for suffix in ("", "-wal", "-shm")))
