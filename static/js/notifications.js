// Desktop notifications for sessions that the user isn't looking at. All browser tabs share what has been told.
import { toast } from "./feedback.js";
import { recall, remember } from "./memory.js";

const address = document.querySelector("[data-news]").dataset.news;
const isOn = () => recall("notify") && window.Notification?.permission === "granted";
let since;

/** Resolves to whether they are on now. */
export async function choose(wanted) {
  const granted = wanted && (await window.Notification?.requestPermission()) === "granted";
  if (wanted && !granted) toast("This browser doesn't allow notifications here. Check its site settings; they also need HTTPS or localhost.");
  remember("notify", granted);
  since = null;
  await tell();
  return granted;
}

async function tell() {
  if (!isOn()) return (since = null);
  const news = await fetch(address).then((reply) => reply.json()).catch(() => null);
  if (!news) return;
  since ??= news.now;
  const told = recall("told") ?? [];
  const fresh = news.items.filter(({ key, at }) => at > since && !told.includes(key));
  remember("told", [...told, ...fresh.map(({ key }) => key)].slice(-200));
  for (const { title, body, url } of fresh.filter(({ url }) => url !== recall("watching"))) {
    // The tag makes one of the same news from two browser tabs.
    new Notification(title, { body, tag: url }).onclick = ({ target }) => {
      target.close();
      focus();
      if (url !== location.pathname) location.assign(url);
    };
  }
}

function watch({ type } = {}) {
  if (type !== "pagehide" && document.hasFocus() && !document.hidden) remember("watching", location.pathname);
  else if (recall("watching") === location.pathname) remember("watching", null);
}

for (const name of ["focus", "blur", "pagehide", "visibilitychange"]) addEventListener(name, watch);
document.body.addEventListener("changed:sessions", tell);
watch();
tell();
