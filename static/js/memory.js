// What this browser remembers. Storage may be full or forbidden, and then the page just forgets.
export function recall(name, area = "localStorage") {
  try {
    return JSON.parse(window[area].getItem(`playground:${name}`));
  } catch {
    return null;
  }
}

/** Anything falsy forgets it. */
export function remember(name, value, area = "localStorage") {
  try {
    if (value) window[area].setItem(`playground:${name}`, JSON.stringify(value));
    else window[area].removeItem(`playground:${name}`);
  } catch {}
}
