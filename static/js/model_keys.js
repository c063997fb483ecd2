// Filters a long list of models, and ticks "Another model" when its name is typed.
import "./feedback.js";

document.addEventListener("input", ({ target }) => {
  if (target.name === "other") target.form.querySelector("#model-other").checked = true;
  if (target.id !== "model-filter") return;
  const words = target.value.toLowerCase().split(/\s+/);
  const rows = [...target.form.querySelectorAll(".model-names label")];
  for (const row of rows) row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
  target.form.querySelector("#no-model-matches").hidden = rows.some((row) => !row.hidden);
});

document.addEventListener("keydown", (event) => {
  if (event.target.id === "model-filter" && event.key === "Enter") event.preventDefault();
});

document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (detail.target.matches(".problem")) detail.target.replaceChildren();
});
