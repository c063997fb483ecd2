// What this browser remembers. Storage may be full or forbidden, and then the page just forgets.
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`playground:${name}`));
  } catch {
    return null;
  }
}

/** Anything falsy forgets it. */
export function remember(name, value) {
  try {
    if (value) localStorage.setItem(`playground:${name}`, JSON.stringify(value));
    else localStorage.removeItem(`playground:${name}`);
  } catch {}
}
