// The message box. Its text stays in it, and in the draft, until the server has said that it has the message.
import { breaksLine } from "./keyboard.js";
import { recall, remember } from "./memory.js";
import { ownHeaders } from "./proof.js";

const [form, box, files, fault, picker] = ["composer", "message", "files", "composer-fault", "picker"].map((id) => document.getElementById(id));
const DRAFT = `draft:${form.closest("[data-session]").dataset.session}`;
const saved = recall(DRAFT) ?? {};
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// A send that is tried again keeps its key, so the server takes it once even if only its reply was lost.
let attempt = saved.attempt;
let tickets = saved.tickets ?? [];
let uploads, mirror;
const outbox = [];

const save = () => remember(DRAFT, (box.value || tickets.length) && { text: box.value, tickets, attempt });
const report = (text) => (fault.textContent = text);

/** Resolves to the reply's text. Rejects with words for the user. */
function request(method, url, body, prepare) {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open(method, url);
    for (const header of Object.entries(ownHeaders())) xhr.setRequestHeader(...header);
    xhr.timeout = 30_000;
    xhr.onloadend = () => {
      if (xhr.status === 401) location.assign(xhr.getResponseHeader("HX-Redirect"));
      if (xhr.status >= 200 && xhr.status < 300) return resolve(xhr.responseText);
      if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return reject(xhr.responseText);
      reject(xhr.status ? `The server answered ${xhr.status}. Try again in a moment.` : "The server can't be reached. Check the connection and try again.");
    };
    prepare?.(xhr);
    xhr.send(body);
  });
}

const withUploads = () => (uploads ??= import("./uploads.js").then(({ manageUploads }) => manageUploads({
  form, files, request, report,
  tickets: () => tickets,
  setTickets: (now) => ((tickets = now), save()),
})));

async function send(text) {
  if (uploads && !(await (await uploads).finished())) throw fault.textContent;
  if (!text.trim() && !tickets.length) return;
  const sent = [...tickets];
  const content = JSON.stringify([text, sent]);
  if (attempt?.content !== content) attempt = { content, key: newKey() };
  save();
  const fields = [["text", text], ["key", attempt.key], ...sent.map((ticket) => ["file", ticket])];
  await request("POST", form.action, new URLSearchParams(fields));
  attempt = null;
  if (sent.length) (await uploads).forget(sent);
  // Whatever was typed in the meantime is the start of the next message.
  if (box.value.startsWith(text)) box.setRangeText("", 0, text.length);
  outbox.forEach((next, index) => index && next.startsWith(text) && (outbox[index] = next.slice(text.length)));
  form.dispatchEvent(new Event("message-sent", { bubbles: true }));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (event.submitter) box.focus();
  if (outbox.push(box.value) > 1) return;
  form.ariaBusy = true;
  report("");
  try {
    for (; outbox.length; outbox.shift()) await send(outbox[0]);
  } catch (reason) {
    report(`Not sent. ${reason}`);
    for (const text of outbox.splice(0).reverse()) if (!box.value.includes(text)) box.value = `${text}\n\n${box.value}`.trimEnd();
  }
  form.ariaBusy = null;
  changed();
});

/** Splits text into its lines, each marked with whether a code block is open at its end. */
function linesOf(text) {
  let fence;
  return text.split("\n").map((line) => {
    const [, ticks, rest] = /^ {0,3}(`{3,})([^`]*)$/.exec(line) ?? [];
    const wasOpen = Boolean(fence);
    if (!fence) fence = ticks;
    else if (ticks?.length >= fence.length && !rest.trim()) fence = null;
    return { line, wasOpen, open: Boolean(fence) };
  });
}

const atCaret = () => linesOf(box.value.slice(0, box.selectionStart)).pop();
const hint = () => (document.getElementById("code-hint").hidden = !atCaret().open);

function draw() {
  if (!CSS.supports("field-sizing", "content")) {
    box.style.height = "0";
    box.style.height = `${box.scrollHeight}px`;
  }
  hint();
  if (mirror) mirror(linesOf(box.value));
  else if (/[`>[@]|www\.|:\/\//.test(box.value)) import("./mirror.js").then(({ reflect }) => (mirror = reflect)(linesOf(box.value)));
}

function changed() {
  save();
  draw();
}

/** The old command is still the only way to insert text that Undo can take back. */
function insert(text) {
  if (document.execCommand("insertText", false, text)) return;
  box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
  changed();
}

// The Enter that confirms a word is kept from the whole page. Safari reports it after the composition has ended.
let composedAt = -Infinity;
addEventListener("compositionend", (event) => (composedAt = event.timeStamp), true);
addEventListener("keyup", () => (composedAt = -Infinity), true);
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.isComposing || event.keyCode === 229 || event.timeStamp - composedAt < 30)) return;
  event.stopImmediatePropagation();
  if (!event.isComposing) event.preventDefault();
}, true);

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const { line, open, wasOpen } = atCaret();
  const forced = event.ctrlKey || event.metaKey;
  // Markdown knows a fence only at the start of a line, so one typed after some words is moved there.
  const stray = !forced && !wasOpen && line.split("```").length === 2 && /(?<=\S) *(```[\w+#-]*)$/.exec(line);
  if (stray && !line.slice(0, stray.index).endsWith("`")) {
    box.selectionStart -= stray[0].length;
    insert(`\n${stray[1]}`);
  } else if (forced || !(breaksLine(event) || open)) {
    event.preventDefault();
    if (!event.repeat) form.requestSubmit();
  }
});

box.addEventListener("paste", (event) => {
  const { files: pasted, types } = event.clipboardData;
  const text = event.clipboardData.getData("text/plain").trim();
  const label = box.value.slice(box.selectionStart, box.selectionEnd);
  const isAddress = (words) => /^https?:\/\/\S+$/i.test(words.trim());
  // Office programs put a picture of the copied text beside the text itself.
  if (pasted.length && !(text && types.includes("text/html") && !isAddress(text))) attach(pasted);
  else if (isAddress(text) && label.trim() && !/\n.|:\/\//s.test(label) && !atCaret().open) {
    const [, before, words, after] = /^(\s*)(.*?)(\s*)$/s.exec(label);
    insert(`${before}[${words.replace(/[[\]\\]/g, "\\$&")}](${text.replace(/[()]/g, (c) => (c === "(" ? "%28" : "%29"))})${after}`);
  } else return;
  event.preventDefault();
});

function attach([...chosen]) {
  withUploads().then((manager) => manager.add(chosen));
  box.focus();
}

document.getElementById("attach").onclick = () => picker.click();
picker.onchange = () => (attach(picker.files), (picker.value = ""));

const chat = form.closest(".chat");
for (const name of ["dragover", "dragleave", "drop"]) {
  chat.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dropping", name === "dragover");
    if (name !== "drop") return;
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    hasFolder ? report("A folder can't be attached. Drop its files, or an archive of it.") : attach(event.dataTransfer.files);
  });
}

// Two browser tabs on one session share its draft.
addEventListener("storage", ({ key }) => {
  if (!key?.endsWith(DRAFT) || outbox.length) return;
  const [draft, before] = [recall(DRAFT) ?? {}, tickets.join()];
  [box.value, tickets, attempt] = [draft.text ?? "", draft.tickets ?? [], draft.attempt];
  if (tickets.join() !== before) withUploads().then((manager) => manager.redraw());
  draw();
});

// Text whose form has gone, such as the edit of a queued message that was sent meanwhile, can still become a message.
document.addEventListener("stray-text", (event) => {
  event.preventDefault();
  box.value = [box.value, event.detail].filter(Boolean).join("\n\n");
  report("What you were editing is gone, so its text is here. It has not been sent.");
  changed();
});

box.addEventListener("input", changed);
document.addEventListener("selectionchange", () => document.activeElement === box && hint());
htmx.onLoad(() => document.querySelector(".question") && import("./questions.js"));

if (saved.text && box.value !== saved.text) box.value = saved.text + box.value;
if (tickets.length) withUploads().then((manager) => manager.redraw());
draw();
