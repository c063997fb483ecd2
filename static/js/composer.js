const form = document.getElementById("composer");
const box = document.getElementById("message");

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});

form.addEventListener("htmx:afterRequest", (event) => {
  if (event.target !== form || !event.detail.successful) return;
  form.reset();
  form.dispatchEvent(new Event("message-sent", { bubbles: true }));
});

const loadQuestions = () => document.querySelector(".question") && import("./questions.js");
htmx.onLoad(loadQuestions);
