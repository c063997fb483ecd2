// The list of errors opens on hover or focus by CSS. This adds tap, Escape, and the jump to an error's row.
import { reveal } from "./scroll.js";

const counter = () => document.getElementById("error-count");
const setOpen = (state) => counter() && (counter().dataset.open = state);

document.addEventListener("click", (event) => {
  setOpen(event.target.closest(".error-chip") ? "true" : "");
  const link = event.target.closest("a[data-jump]");
  const row = link && document.getElementById(link.hash.slice(1));
  if (!row) return; // it is in an older turn, which the link's own address loads
  event.preventDefault();
  reveal(row);
});

document.addEventListener("keydown", (event) => event.key === "Escape" && setOpen("false"));
for (const name of ["pointerover", "focusin"]) {
  document.addEventListener(name, (event) => {
    const inside = counter()?.contains(event.target);
    if (counter()?.dataset.open === (inside ? "false" : "true") && !counter().contains(event.relatedTarget)) {
      if (inside || name === "focusin") setOpen("");
    }
  });
}

const linked = document.getElementById(location.hash.slice(1));
if (linked?.closest("#turns")) requestAnimationFrame(() => reveal(linked));
