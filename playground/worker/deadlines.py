from functools import partial

from playground.actions.outcomes import expire_parked_calls
from playground.models.threads import db
from playground.worker.periodic import Periodic

PERIODIC = Periodic(5, partial(db, expire_parked_calls))
