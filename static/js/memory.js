// What this browser remembers. Storage may be full or forbidden, and then the page just forgets.
export function recall(name, store = "localStorage") {
  try {
    return JSON.parse(window[store].getItem(`playground:${name}`));
  } catch {
    return null;
  }
}

/** Anything falsy forgets it. */
export function remember(name, value, store = "localStorage") {
  try {
    if (value) window[store].setItem(`playground:${name}`, JSON.stringify(value));
    else window[store].removeItem(`playground:${name}`);
  } catch {}
}

/** Forgets what was typed and not sent. Preferences stay, and so does what other pages of this origin keep. */
export function forgetDrafts() {
  try {
    for (const store of [localStorage, sessionStorage]) {
      for (const key of Object.keys(store)) if (/^playground:(draft|unsent):/.test(key)) store.removeItem(key);
    }
  } catch {}
}
