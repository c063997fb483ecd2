// Resizes the pane that a splitter controls, by pointer or keyboard, and remembers its width.
import { recall, remember } from "./memory.js";

const LEAST = 260;
const CHAT_LEAST = 380;

const paneOf = (splitter) => document.getElementById(splitter.getAttribute("aria-controls"));
const splitters = () => [...document.querySelectorAll(".splitter")].filter(paneOf);
const outward = (splitter) => (splitter.dataset.side === "left" ? 1 : -1);
const mostFor = (pane) => Math.max(LEAST, pane.offsetWidth + document.querySelector(".chat").offsetWidth - CHAT_LEAST);

/** With no width, or no splitter in view, the pane has the width that its own styles give it. */
function fit(splitter, width) {
  const pane = paneOf(splitter);
  const isSet = width && splitter.offsetWidth;
  pane.style.width = isSet ? `${Math.max(LEAST, Math.min(width, mostFor(pane)))}px` : "";
  Object.assign(splitter, { ariaValueNow: pane.offsetWidth, ariaValueMax: mostFor(pane) });
}

function resize(splitter, width) {
  fit(splitter, width);
  remember(splitter.id, width && paneOf(splitter).offsetWidth);
}

const restore = () => splitters().forEach((splitter) => fit(splitter, recall(splitter.id)));
const on = (name, handle) => document.addEventListener(name, (event) => event.target.matches?.(".splitter") && handle(event.target, event));

on("pointerdown", (splitter, down) => {
  if (down.button) return;
  const start = paneOf(splitter).offsetWidth;
  splitter.setPointerCapture(down.pointerId);
  splitter.onpointermove = ({ clientX }) => resize(splitter, Math.max(LEAST, start + (clientX - down.clientX) * outward(splitter)));
  splitter.onlostpointercapture = () => (splitter.onpointermove = null);
});
on("mousedown", (_, event) => event.preventDefault()); // or the drag would select text
on("dblclick", (splitter) => resize(splitter, null));
on("keydown", (splitter, event) => {
  const [now, step] = [paneOf(splitter).offsetWidth, (event.shiftKey ? 96 : 24) * outward(splitter)];
  const width = { ArrowLeft: now - step, ArrowRight: now + step, Home: LEAST, End: Infinity, Enter: null }[event.key];
  if (width === undefined) return;
  event.preventDefault();
  resize(splitter, width);
});

// A pane may arrive later, or be hidden at first.
const seen = new WeakSet();
const appearances = new ResizeObserver(() => requestAnimationFrame(restore));
function adopt() {
  for (const splitter of splitters().filter((one) => !seen.has(one))) {
    seen.add(splitter);
    appearances.observe(splitter);
    restore();
  }
}
htmx.onLoad(adopt);
addEventListener("resize", restore);
adopt();
