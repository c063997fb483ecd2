// The Configuration panel. Edits go to the server one field at a time, and it answers with the whole panel.
// Requests wait for each other, so an old answer can never undo a newer edit.
import { CLASH_HEADER, clearClashes, showClashes } from "./clashes.js";
import { recall, remember } from "./memory.js";
import { morph } from "./morph.js";
import { ownHeaders } from "./proof.js";

const $ = (id) => document.getElementById(id);
const panel = $("configuration");
const UNSENT = `unsent:${panel.dataset.agent}`;
const MOST_TRIES = 3;
const base = () => Number($("configuration-body").dataset.base);
const controls = () => [...panel.querySelectorAll("[name]")].filter(isOurs);
const isOurs = (control) => control.name && !control.closest("[data-own]");
const isText = (control) => control.type === "text" || control.type === "textarea";
const boxOf = (name) => controls().find((control) => isText(control) && control.name === name);
const sections = () => [...panel.querySelectorAll("[data-section]")];

// What the server has not confirmed: name -> { text, the revision and the texts that it was typed over }. It outlives a reload.
const unsent = new Map(recall(UNSENT, "sessionStorage") ?? []);
const keep = () => remember(UNSENT, unsent.size && [...unsent], "sessionStorage");
const opened = new Set(recall("sections", "sessionStorage") ?? ["instructions"]);
let queue = Promise.resolve(), timer, refreshing;

function enqueue(work) {
  return (queue = queue.then(work).catch((error) => {
    $("saving-fault").textContent = error.refusal ?? "The server can't be reached. Your edits are kept in this tab.";
    $("saving-fault").dataset.passing = !error.refusal;
  }));
}

async function request(url, fields) {
  // Once drawn, Triggers stays drawn: it may hold a half-filled form, or a secret that is shown only once.
  const wanted = $("triggers") ? [...opened, "triggers"] : [...opened];
  const response = await fetch(`${url}?${new URLSearchParams(wanted.map((key) => ["open", key]))}`, {
    method: fields ? "POST" : "GET",
    body: fields && new URLSearchParams(fields),
    headers: ownHeaders(),
    signal: AbortSignal.timeout(30_000),
  });
  const text = await response.text();
  if (response.status === 401) location.assign(response.headers.get("HX-Redirect"));
  if (response.headers.has(CLASH_HEADER)) {
    showClashes(text, $("configuration-body"), $("saving-fault"), settleClash);
    throw { refusal: "Not saved: this was also changed elsewhere. Choose what to keep." };
  }
  if (!response.ok) throw { refusal: response.headers.get("Content-Type")?.startsWith("text/plain") ? text : `The server answered ${response.status}. Try again.` };
  if (fields || $("saving-fault").dataset.passing === "true") $("saving-fault").textContent = "";
  return text;
}

/** A field is left alone while it has unsent text, or has the focus and the server only echoes it. */
function draw(html, sent) {
  const focused = document.activeElement;
  const before = focused.defaultValue;
  morph($("configuration-body"), new DOMParser().parseFromString(html, "text/html").body.firstElementChild);
  htmx.process(panel);
  for (const control of controls()) {
    if (unsent.has(control.name)) continue;
    if (control.type === "select-one") control.selectedIndex = Math.max(0, [...control.options].findIndex((option) => option.defaultSelected));
    else if (!isText(control)) control.checked = control.defaultChecked;
    else if (control === focused && (sent?.has(control.name) || before === control.defaultValue)) continue;
    else if (control.value !== control.defaultValue) control.value = control.defaultValue;
  }
  if (unsent.size) $("save").disabled = false;
  reopen();
}

async function send() {
  if (!unsent.size) return;
  const sent = new Map(unsent);
  const oldest = Math.min(...[...sent.values()].map((edit) => edit.base));
  const fields = [...sent].flatMap(([name, { text, was = [] }]) => [[name, text], ...was.map((old) => [`was.${name}`, old])]);
  // If only the reply is lost, the server has this text, and the next edit must not clash with it.
  for (const edit of sent.values()) edit.was?.splice(1, Infinity, ...new Set([...edit.was.slice(1), edit.text].slice(-MOST_TRIES)));
  keep();
  const html = await request(panel.dataset.edit, [["base", oldest], ...fields]);
  for (const [name, edit] of sent) if (unsent.get(name) === edit) unsent.delete(name);
  clearClashes($("configuration-body"));
  draw(html, sent);
  for (const [name, later] of unsent) if (later.was && sent.has(name)) later.was = [boxOf(name)?.defaultValue ?? sent.get(name).text];
  keep();
}

function settleClash(name, proof, box) {
  const mine = unsent.get(name);
  if (!mine) return;
  mine.was = [proof.value];
  edit(name, box?.value ?? mine.text);
}

const flush = () => (clearTimeout(timer), enqueue(send));

function refresh() {
  refreshing ||= enqueue(async () => {
    refreshing = null;
    if (unsent.size) await send();
    else draw(await request(panel.dataset.panel));
  });
}

function edit(name, text, delay = 0) {
  const box = boxOf(name);
  unsent.set(name, { base: base(), was: box && [box.defaultValue], ...unsent.get(name), text });
  keep();
  clearTimeout(timer);
  timer = setTimeout(flush, delay);
}

function command(url, fields, after) {
  const seen = base();
  return enqueue(async () => {
    await send();
    const html = await request(url, { base: seen, ...fields });
    draw(html);
    for (const later of unsent.values()) later.base = base();
    after?.();
    if (document.activeElement === document.body || document.activeElement.disabled) $("draft-status").focus();
  });
}

function addRule() {
  const key = $("rule-key").value.trim();
  if (!key) return $("rule-key").focus();
  opened.add("rules-other");
  edit(`rule:${key}`, $("rule-choice").value);
  $("rule-key").value = "";
}

panel.addEventListener("input", ({ target }) => {
  if (!isOurs(target)) return;
  edit(target.name, target.type === "checkbox" && !target.checked ? "" : target.value, isText(target) ? 400 : 0);
  // The click on Save may come before the server's answer.
  if (target.name !== "build_kit") $("save").disabled = false;
});
panel.addEventListener("focusout", () => unsent.size && flush());

panel.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const { command: url, confirm: question, edits } = button?.dataset ?? {};
  if (button?.id === "add-rule") addRule();
  if (edits) for (const [name, text] of new URLSearchParams(edits)) edit(name, text);
  if (!url || (question && !confirm(question))) return;
  if (button.id === "discard") unsent.clear(), keep(), clearClashes($("configuration-body"));
  command(url);
});

$("save-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const message = $("revision-message");
  command(event.target.action, { message: message.value }, () => (message.value = ""));
});

panel.addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) event.preventDefault(), $("save").click();
  if (event.key === "Enter" && event.target.id === "rule-key") addRule();
  if (event.key === "Escape" && !event.isComposing && !event.target.closest(".slot, dialog") && panel.matches(".shown")) show(false);
});

// Only open sections are drawn.
function reopen() {
  for (const section of sections()) if (opened.has(section.dataset.section) && !section.open) section.open = true;
}
panel.addEventListener("toggle", ({ target }) => {
  const key = target.dataset.section;
  if (!key) return;
  target.open ? opened.add(key) : opened.delete(key);
  remember("sections", [...opened], "sessionStorage");
  if (target.open) refresh();
}, true);

// A message must run with what was just typed here, so it waits for it.
function afterEdits(event, resume) {
  event.preventDefault();
  event.stopImmediatePropagation();
  flush().then(() => (unsent.size ? show(true) : resume()));
}
const chat = document.querySelector(".chat");
chat.addEventListener("submit", (event) => unsent.size && event.target.id === "composer" && afterEdits(event, () => event.target.requestSubmit()), true);
chat.addEventListener("htmx:confirm", (event) => unsent.size && event.target.closest(".starters button") && afterEdits(event, () => event.detail.issueRequest()));

// On a narrow screen the panel covers the chat.
const opener = document.querySelector(".topbar .configuration-toggle");
function show(shown) {
  if (!opener.offsetWidth) return;
  opener.ariaExpanded = panel.classList.toggle("shown", shown);
  (shown ? $("configuration-title") : opener).focus();
}
for (const button of document.querySelectorAll(".configuration-toggle")) button.onclick = () => show(!panel.matches(".shown"));

for (const name of ["agent", "draft", "skills", "triggers"]) document.body.addEventListener(`changed:${name}`, refresh);
// A change may have come between the drawing of the page and the opening of its socket.
document.body.addEventListener("connection", ({ detail: isUp }) => isUp && refresh());
addEventListener("pageshow", ({ persisted }) => persisted && refresh());

// Whatever was typed before this script ran counts too.
for (const control of controls().filter(isText)) if (control.value !== control.defaultValue) edit(control.name, control.value);
for (const [name, { text }] of unsent) if (boxOf(name)) boxOf(name).value = text;
$("section-instructions").open = opened.has("instructions");
reopen();
if (unsent.size) flush();
if (location.hash === "#configure") {
  history.replaceState(null, "", location.pathname + location.search);
  show(true);
}
