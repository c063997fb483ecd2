// The Notes area. The server draws everything; this keeps it fresh, keeps edits safe, and adds keys and dragging.
const area = document.getElementById("notes");
const refresh = () => htmx.trigger(document.body, "changed:notes");
const isEdited = (form) => "edited" in form.dataset;

// A refusal shows in the form that caused it, and what was typed stays.
area.addEventListener("htmx:responseError", (event) => {
  const { xhr, elt } = event.detail;
  const form = elt.closest("form");
  const line = form?.querySelector(".note-error");
  if (!line || !xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return;
  event.preventDefault();
  line.textContent = xhr.responseText;
  // The user has now been told of the other change, so saving again replaces it.
  if (xhr.status === 409 && form.elements.seen) form.elements.seen.value = "";
});

// Django takes 1,000 fields at most, so a table's cells travel as the lines of one.
area.addEventListener("htmx:configRequest", ({ detail: { formData } }) => {
  if (formData.has("cell")) formData.set("cell", formData.getAll("cell").join("\n"));
});

// A second click on Save or Add must not add the same thing twice.
area.addEventListener("htmx:confirm", (event) => {
  if (event.target.matches("form.htmx-request")) event.preventDefault();
});

area.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, requestConfig } = event.detail;
  if (event.detail.target === area) {
    // An editor whose block or row was deleted elsewhere stays, so that its text can still be copied.
    const holders = [...area.querySelectorAll("[data-editor][data-edited]")].map((form) => form.closest("[id]").id);
    if (holders.some((id) => !xhr.responseText.includes(`id="${id}"`))) event.detail.shouldSwap = false;
  } else if (requestConfig.verb === "post" && xhr.status === 204 && requestConfig.elt.matches(".slot form")) {
    requestConfig.elt.closest(".slot").replaceChildren();
  }
});

area.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  const { elt, verb, path } = requestConfig;
  if (verb !== "post" || xhr.status >= 300 || path.endsWith("/draft")) return;
  if (elt.matches("[data-removes]")) delete elt.form.dataset.edited;
  if (elt.matches("form")) {
    delete elt.dataset.edited;
    elt.querySelector(".note-error")?.replaceChildren();
  }
  if (elt.matches("form[data-reset]")) elt.reset();
  if (!xhr.getResponseHeader("HX-Redirect") && !xhr.getResponseHeader("HX-Refresh")) refresh();
});

area.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target === area) return;
  target.querySelector("[data-editor]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (document.activeElement === document.body) target.querySelector("[data-opener]")?.focus();
});

area.addEventListener("focusin", ({ target }) => {
  if (target.matches("textarea[autofocus]") && !target.selectionEnd && !isEdited(target.form)) target.selectionStart = target.value.length;
});

area.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-editor], .note-composer")) target.form.dataset.edited = "";
});

addEventListener("beforeunload", (event) => {
  const text = area.querySelector(".note-composer textarea")?.value;
  if (text || area.querySelector("[data-editor][data-edited]")) event.preventDefault();
});

area.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || !target.form) return;
  if (key === "Escape") target.form.querySelector("[data-cancel]")?.click();
  const saves = event.ctrlKey || event.metaKey || (target.matches("[data-enter-saves], .note-cell select") && !event.shiftKey);
  if (key === "Enter" && saves) {
    event.preventDefault();
    target.form.requestSubmit();
  }
});

let dragged = null;
const showLane = (over) => area.querySelectorAll(".note-lane").forEach((lane) => lane.toggleAttribute("data-over", lane === over));

area.addEventListener("dragstart", ({ target }) => (dragged = target.matches?.(".note-card") ? target : null));
area.addEventListener("dragend", () => showLane((dragged = null)));
area.addEventListener("dragover", (event) => {
  const lane = dragged && event.target.closest(".note-lane");
  if (lane) event.preventDefault();
  showLane(lane);
});
area.addEventListener("drop", (event) => {
  const lane = dragged && event.target.closest(".note-lane");
  if (!lane) return;
  event.preventDefault();
  htmx.ajax("POST", dragged.dataset.move, { source: dragged, swap: "none", values: { value: lane.dataset.option } });
});
