"""The list of harnesses, where staff add and remove ACP agents."""

import shlex
from uuid import UUID

from django import forms, template
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from playground.domain.config import AgentConfig
from playground.domain.errors import Conflict, Invalid
from playground.features.harnesses.actions import add_harness, remove_harness
from playground.features.harnesses.queries import Card, harness_cards, harness_of, require_staff
from playground.web.panel import Panel
from playground.web.requests import PageRequest, Routes

route = Routes()


class HarnessForm(forms.Form):
    name = forms.CharField(max_length=100, required=False)
    slug = forms.CharField(help_text="How an agent's setup names it, such as my-agent.")
    command = forms.CharField(help_text="A program that speaks ACP on its standard streams, with its arguments.")
    env = forms.CharField(
        label="Variables",
        required=False,
        widget=forms.Textarea(attrs={"rows": 2, "autocomplete": "off", "spellcheck": "false"}),
        help_text="NAME=value, one a line. They are stored encrypted, and never shown again.",
    )

    def clean_command(self) -> list[str]:
        try:
            return shlex.split(self.cleaned_data["command"])
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None

    def clean_env(self) -> dict[str, str]:
        pairs = [line.partition("=") for line in self.cleaned_data["env"].splitlines() if line.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise forms.ValidationError("Write each line as NAME=value.")
        return {name.strip(): value.strip() for name, _, value in pairs}


@route("GET POST", "harnesses", "harnesses")
@sensitive_post_parameters("env")
def page(request: PageRequest) -> HttpResponse:
    form = HarnessForm(request.POST if request.method == "POST" else None)
    if form.is_bound:
        require_staff(request.user)
    if form.is_valid():
        try:
            harness = add_harness(by=request.user, **form.cleaned_data)
        except (Conflict, Invalid) as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Added {harness.name}. Pick it in an agent's configuration.")
            return redirect("harnesses")
    context = {"cards": harness_cards(request.user, AgentConfig(name="Any agent")), "form": form}
    return render(request, "features/harnesses/page.html", context, status=422 if form.errors else 200)


@route("POST", "harnesses/<uuid:harness_id>/remove", "harness_remove")
def remove(request: PageRequest, harness_id: UUID) -> HttpResponse:
    remove_harness(harness_of(request.user, harness_id), by=request.user)
    return HttpResponse(status=204, headers={"HX-Refresh": "true"})


register = template.Library()


@register.filter
def cards_in(panel: Panel) -> list[Card]:
    """A harness that doesn't suit the draft stays picked, with its reasons."""
    return harness_cards(panel.user, panel.draft.config)
