"""The Usage page, and the turns behind each of its lines."""

from datetime import date, timedelta
from typing import Any, get_args

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from playground.domain.errors import Invalid
from playground.features.usage.domain import ORIGINS, By, Line, bars, total_of, zone_called
from playground.features.usage.queries import Scope, turns_behind, usage_by
from playground.queries.transcript import views_of
from playground.web.requests import PageRequest, Routes, page_asked

PERIODS = {"7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days", "365": "Last year", "all": "All time"}
MEASURES = {"turns": "Turns", "calls": "Calls", "failed": "Failures", "denied": "Denials"}
MEASURES |= {"tokens": "Tokens", "cost": "Cost"}
MOST_CHART_DAYS = 365
MOST_LINES = 400
TURNS_A_PAGE = 50
route = Routes()


class UsageForm(forms.Form):
    period = forms.ChoiceField(choices=PERIODS)
    agent = forms.UUIDField(required=False)
    origin = forms.ChoiceField(choices=[("", "All"), *ORIGINS.items()], required=False)
    by = forms.ChoiceField(choices=[(by, by) for by in get_args(By)])
    measure = forms.ChoiceField(choices=MEASURES)
    zone = forms.CharField(required=False, widget=forms.HiddenInput)
    key = forms.CharField(required=False, strip=False)


@route("GET", "usage", "usage")
def page(request: PageRequest) -> HttpResponse:
    form, scope = _chosen(request)
    by, measure = form.cleaned_data["by"], form.cleaned_data["measure"]
    days = usage_by(scope, "day")
    lines = days if by == "day" else usage_by(scope, by)
    shown, charted = lines[:MOST_LINES], _every_day(days, scope)
    context: dict[str, Any] = {
        "form": form,
        "chosen": form.cleaned_data,
        "zone": scope.zone,
        "agents": request.user.agents.order_by("name"),
        "groupings": get_args(By),
        "measures": MEASURES,
        "origins": ORIGINS,
        "total": total_of(days),
        "days": [
            (day, bar, getattr(day.sums, measure)) for day, bar in zip(charted, bars(charted, measure), strict=True)
        ],
        "peak": max((getattr(day.sums, measure) or 0 for day in charted), default=0),
        "lines": list(zip(shown, bars(shown, measure), strict=True)),
        "unshown": len(lines) - len(shown),
    }
    return render(request, "features/usage/page.html", context)


@route("GET", "usage/turns", "usage_turns")
def turns(request: PageRequest) -> HttpResponse:
    form, scope = _chosen(request)
    by, key = form.cleaned_data["by"], form.cleaned_data["key"]
    found = page_asked(request, turns_behind(scope, by, key), TURNS_A_PAGE)
    views = views_of(found, since=2**31 - 1)  # Their sums alone, with no call's content.
    label = key or "No model"
    if by in ("agent", "revision") and views:
        version = key.partition(":")[2]
        label = f"{views[0].turn.session.agent} {f'v{version}' if version.isdigit() else version}"
    return render(request, "features/usage/turns.html", {"page": found, "views": views, "label": label})


def _chosen(request: PageRequest) -> tuple[UsageForm, Scope]:
    form = UsageForm({"period": "30", "by": "agent", "measure": "turns", **request.GET.dict()})
    if not form.is_valid():
        raise Invalid(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    chosen, zone = form.cleaned_data, zone_called(form.cleaned_data["zone"])
    since = (
        None if chosen["period"] == "all" else timezone.localdate(timezone=zone) - timedelta(int(chosen["period"]) - 1)
    )
    return form, Scope(request.user, since, None, chosen["agent"], chosen["origin"] or None, zone)


def _every_day(days: list[Line], scope: Scope) -> list[Line]:
    """Oldest first, with the quiet ones."""
    today, known = timezone.localdate(timezone=scope.zone), {day.key: day for day in days}
    first = scope.since or date.fromisoformat(min(known, default=str(today)))
    count = min(max((today - first).days + 1, 7), MOST_CHART_DAYS)
    keys = (str(today - timedelta(back)) for back in reversed(range(count)))
    return [known.get(key) or Line(key, key) for key in keys]
