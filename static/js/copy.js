// Copy buttons: data-copy="<selector>", data-copy-from="<address>", or data-copy-code in a code block.
import { announce, toast } from "./feedback.js";

async function textOf(button) {
  const { copy, copyFrom } = button.dataset;
  if (!copyFrom) {
    const source = copy ? document.querySelector(copy) : button.closest(".code").querySelector("code");
    return source.value ?? source.textContent;
  }
  const response = await fetch(copyFrom);
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

async function write(pending) {
  // Safari allows a write only while the click lasts, so it gets the promise and not the text.
  if (window.ClipboardItem && navigator.clipboard) {
    const blob = pending.then((text) => new Blob([text], { type: "text/plain" }));
    return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  }
  // Over plain HTTP on another machine there is no clipboard API.
  const text = await pending;
  const fill = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) throw new Error("refused");
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy], [data-copy-from], [data-copy-code]");
  if (!button) return;
  try {
    await write(textOf(button));
  } catch {
    return toast("The browser would not copy that. Select the text and copy it by hand.");
  }
  announce("Copied");
  const label = button.querySelector("[data-label]");
  if (!label || label.textContent === "Copied") return;
  const { textContent, className } = label;
  Object.assign(label, { textContent: "Copied", className: "" });
  setTimeout(() => Object.assign(label, { textContent, className }), 1600);
});
