// The view follows the stream only while the reader is at the bottom, and only their own scroll down re-arms that.
import { holdOpenState } from "./morph.js";

const view = document.getElementById("transcript");
const turns = document.getElementById("turns");
const pill = document.getElementById("latest");
const NEAR = 4;

let following = true;
let lastTop = 0;

const gap = () => view.scrollHeight - view.clientHeight - view.scrollTop;

function moveTo(top) {
  view.scrollTop = top;
  lastTop = view.scrollTop;
}

/** Content that shrinks also scrolls the view up, but leaves it at the bottom: that is not the reader. */
function noticeScroll() {
  const top = view.scrollTop;
  if (top < lastTop - 1 && gap() > NEAR) following = false;
  else if (top > lastTop && gap() <= NEAR) following = true;
  lastTop = top;
}

export function settle() {
  noticeScroll();
  if (following) moveTo(view.scrollHeight);
  pill.hidden = following || gap() < 48;
}

export function follow() {
  following = true;
  moveTo(view.scrollHeight);
  pill.hidden = true;
}

export function reveal(element) {
  following = false;
  for (let box = element.closest("details"); box; box = box.parentElement.closest("details")) {
    box.open = true;
    holdOpenState(box);
  }
  element.scrollIntoView({ block: element.matches(".turn") ? "start" : "center" });
  element.focus({ preventScroll: true });
  lastTop = view.scrollTop;
  settle();
}

/** Call before the turns change, and call what it returns afterwards: what the reader looks at stays where it is. */
export function holdStill() {
  noticeScroll();
  if (following) return follow;
  const { top, bottom } = view.getBoundingClientRect();
  const inView = (element) => {
    const box = element.getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  };
  for (const group of turns.lastElementChild.querySelectorAll(".group[open]")) if (inView(group)) holdOpenState(group);
  const turn = [...turns.querySelectorAll(":scope > .turn")].find(inView);
  const anchor = [...(turn?.querySelectorAll(".message, .reply > [id]") ?? [])].find(inView) ?? turn;
  const before = anchor?.getBoundingClientRect().top;
  return () => {
    if (anchor?.isConnected) moveTo(view.scrollTop + anchor.getBoundingClientRect().top - before);
  };
}

view.addEventListener("scroll", () => {
  noticeScroll();
  pill.hidden = following || gap() < 48;
}, { passive: true });
// A smooth scroll starts with steps too small to notice, and the next frame of text would cancel it.
view.addEventListener("wheel", (event) => event.deltaY < 0 && view.scrollTop > 0 && (following = false), { passive: true });
view.addEventListener("click", (event) => {
  if (event.target.closest("details:not([open]) > summary, [hx-get]")) following = false;
});
pill.addEventListener("click", () => {
  follow();
  view.focus({ preventScroll: true });
});
document.body.addEventListener("message-sent", follow);

let release;
turns.addEventListener("htmx:beforeSwap", (event) => event.target.id === "older" && (release = holdStill()));
turns.addEventListener("htmx:afterSwap", () => {
  release?.();
  release = null;
});

const resizes = new ResizeObserver(settle);
resizes.observe(turns);
resizes.observe(view);
follow();
