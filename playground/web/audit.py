"""The audit page and its CSV export."""

import csv
from datetime import UTC, date, datetime, time, timedelta

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET

from playground.domain.errors import Forbidden, Invalid
from playground.domain.spreadsheet import text_cell
from playground.queries.audit import BASES, OUTCOMES, Filters, audit_lines
from playground.queries.secrets import masker
from playground.web.requests import PageRequest

PAGE = 100
COLUMNS = ("user", "agent", "outcome", "by", "tool", "sentence", "detail", "why", "note")


class FilterForm(forms.Form):
    outcome = forms.ChoiceField(choices={"": "Any", **OUTCOMES}, required=False)
    basis = forms.ChoiceField(label="Decided by", choices=[("", "Anyone"), *BASES.items()], required=False)
    agent = forms.UUIDField(required=False)
    tool = forms.CharField(required=False, widget=forms.TextInput({"type": "search", "placeholder": "builtin:bash"}))
    since = forms.DateField(label="From (UTC)", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To (UTC)", required=False, widget=forms.DateInput({"type": "date"}))
    everyone = forms.BooleanField(required=False)
    before = forms.DateTimeField(required=False)


@require_GET
def page(request: PageRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    lines = audit_lines(_filters(request, form), PAGE + 1)
    older = lines[PAGE - 1].at.isoformat() if len(lines) > PAGE else ""
    context = {"form": form, "lines": lines[:PAGE], "older": older, "agents": request.user.agents.order_by("name")}
    return render(request, "audit/page.html", context)


@require_GET
def export(request: PageRequest) -> HttpResponse:
    lines, mask = audit_lines(_filters(request, FilterForm(request.GET)), None), masker()
    disposition = {"Content-Disposition": 'attachment; filename="audit.csv"'}
    # The byte-order mark makes spreadsheets read it as UTF-8.
    response = HttpResponse("\ufeff", "text/csv; charset=utf-8", headers=disposition)
    writer = csv.writer(response, quoting=csv.QUOTE_ALL)
    writer.writerow(["time", *COLUMNS])
    for line in lines:
        cells = (text_cell(mask.text(getattr(line, column))) for column in COLUMNS)
        writer.writerow([line.at.isoformat(timespec="seconds"), *cells])
    return response


def _filters(request: PageRequest, form: FilterForm) -> Filters:
    if not form.is_valid():
        raise Invalid(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    chosen = form.cleaned_data
    if chosen["everyone"] and not request.user.is_staff:
        raise Forbidden("Only staff can see other people's decisions.")
    day_after = chosen["until"] and min(chosen["until"], date.max - timedelta(days=1)) + timedelta(days=1)
    ends = [end for end in (chosen["before"], _midnight(day_after)) if end]
    user = None if chosen["everyone"] else request.user
    picks = (chosen["outcome"], chosen["basis"], chosen["tool"], chosen["agent"])
    return Filters(user, *picks, _midnight(chosen["since"]), min(ends, default=None))


def _midnight(day: date | None) -> datetime | None:
    return datetime.combine(day, time(), UTC) if day else None


urlpatterns = [path("audit", page, name="audit"), path("audit.csv", export, name="audit_export")]
