// A keyboard on the screen has no Shift+Enter, so there Enter breaks the line and a button sends.
const touchOnly = matchMedia("(hover: none) and (pointer: coarse)");

export const breaksLine = (event) => event.shiftKey || (touchOnly.matches && !event.ctrlKey && !event.metaKey);
