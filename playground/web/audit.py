"""The audit page and its CSV export."""

import csv
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from playground.domain.errors import Forbidden, Invalid
from playground.domain.text import text_cell
from playground.queries.audit import BASES, OUTCOMES, Filters, audit_lines
from playground.web.requests import PageRequest, Routes, as_file

PAGE = 100
COLUMNS = ("user", "agent", "outcome", "by", "tool", "sentence", "detail", "why", "note")
route = Routes()


class FilterForm(forms.Form):
    outcome = forms.ChoiceField(choices={"": "Any", **OUTCOMES}, required=False)
    basis = forms.ChoiceField(label="Decided by", choices=[("", "Anyone"), *BASES.items()], required=False)
    agent = forms.UUIDField(required=False)
    tool = forms.CharField(required=False, widget=forms.TextInput({"type": "search", "placeholder": "Sentence or key"}))
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))
    everyone = forms.BooleanField(required=False)
    before = forms.DateTimeField(required=False)
    zone = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean_zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.cleaned_data["zone"] or "UTC")
        except (ValueError, KeyError, OSError):
            raise forms.ValidationError("Give a time zone's name, such as Europe/Paris.") from None


@route("GET", "audit", "audit")
def page(request: PageRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    lines = audit_lines(_filters(request, form), PAGE + 1)
    older = lines[PAGE - 1].at.isoformat() if len(lines) > PAGE else ""
    context = {
        "form": form,
        "lines": lines[:PAGE],
        "older": older,
        "agents": request.user.agents.filter(holds_imports=False).order_by("name"),
    }
    return render(request, "audit/page.html", context)


@route("GET", "audit.csv", "audit_export")
def export(request: PageRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    lines = audit_lines(_filters(request, form), None)
    # The byte-order mark makes spreadsheets read it as UTF-8.
    response = as_file("audit.csv", "text/csv; charset=utf-8", "\ufeff")
    writer = csv.writer(response, quoting=csv.QUOTE_ALL)
    writer.writerow(["time", *COLUMNS])
    for line in lines:
        cells = (text_cell(getattr(line, column)) for column in COLUMNS)
        writer.writerow([line.at.astimezone(form.cleaned_data["zone"]).isoformat(timespec="seconds"), *cells])
    return response


def _filters(request: PageRequest, form: FilterForm) -> Filters:
    if not form.is_valid():
        raise Invalid(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    chosen = form.cleaned_data
    if chosen["everyone"] and not request.user.is_staff:
        raise Forbidden("Only staff can see other people's decisions.")
    ends = [end for end in (chosen["before"], _midnight(chosen["until"], chosen["zone"], days_on=1)) if end]
    user = None if chosen["everyone"] else request.user
    picks = (chosen["outcome"], chosen["basis"], chosen["tool"], chosen["agent"])
    return Filters(user, *picks, _midnight(chosen["since"], chosen["zone"]), min(ends, default=None))


def _midnight(day: date | None, zone: ZoneInfo, days_on: int = 0) -> datetime | None:
    if day is None:
        return None
    day = min(max(day, date(1970, 1, 1)), date(9000, 1, 1))  # The calendar's very ends have no time in UTC.
    return datetime.combine(day + timedelta(days=days_on), time(), zone)
