// Shows one card at a time, and keeps a click that was meant for one request from landing on the next.
const dock = document.getElementById("dock");
const ARMING_MS = 400;

const cards = () => [...dock.querySelectorAll(".dock-card")];
const shown = () => cards().find((card) => !card.hidden);
let arming;

function disarm() {
  const controls = (disabled) => dock.querySelectorAll("[data-armed]").forEach((set) => (set.disabled = disabled));
  const focused = document.activeElement;
  controls(true);
  clearTimeout(arming);
  arming = setTimeout(() => {
    controls(false);
    if (focused.matches("input") && document.activeElement === document.body) focused.focus();
  }, ARMING_MS);
}

function show(card) {
  for (const other of cards()) other.hidden = other !== card;
  for (const button of dock.querySelectorAll("[data-show]")) button.ariaCurrent = button.dataset.show === card.id;
}

/** Call before the dock may change, and call what it returns afterwards. */
export function watchDock() {
  const before = cards().map(({ id }) => id).join();
  const hadFocus = dock.contains(document.activeElement);
  const height = before && dock.offsetHeight;
  return () => {
    const now = cards();
    if (now.length) show(shown() ?? now[0]);
    if (now.map(({ id }) => id).join() === before) return;
    disarm();
    // Focus goes to the card and never to a button, so a key press can't approve what has just appeared.
    if (hadFocus && !dock.contains(document.activeElement)) (shown() ?? document.getElementById("message")).focus();
    if (!before === !now.length || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const heights = [height || 0, dock.offsetHeight].map((px) => ({ height: `${px}px`, overflow: "hidden" }));
    dock.animate(heights, { duration: 160, easing: "ease-out" });
  };
}

dock.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-page], [data-show]");
  if (!button) return;
  const { page, show: id } = button.dataset;
  const card = id ? document.getElementById(id) : cards()[cards().indexOf(shown()) + Number(page)];
  show(card);
  card.focus();
});

// Enter in the note means Deny: it is the form's first submit button. On the checkbox it should mean nothing.
dock.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.name === "always") event.preventDefault();
});

if (shown()) show(shown());
