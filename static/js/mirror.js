// Draws the message's links, code and quotes behind the text area, as they will look once it is sent.
const box = document.getElementById("message");
const mirror = document.getElementById("mirror");
const MOST_CHARS = 20_000;
const INLINE = /\\.|(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)|\[((?:\\.|[^[\]\\])+)\](\([^\s()]+\))|(?:\bhttps?:\/\/|\bwww\.)[^\s<]*[^\s<.,:;!?"')\]]|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g;

function styled(tag, className, ...content) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...content);
  return element;
}

const mark = (text) => styled("span", "mark", text);

function inline(line) {
  const nodes = [];
  let end = 0;
  for (const found of line.matchAll(INLINE)) {
    const [whole, ticks, code, label, target] = found;
    if (whole[0] === "\\") continue;
    nodes.push(line.slice(end, found.index));
    if (ticks) nodes.push(styled("span", "span", mark(ticks), code, mark(ticks)));
    else if (label) nodes.push(mark("["), styled("span", "address", label), mark(`]${target}`));
    else nodes.push(styled("span", "address", whole));
    end = found.index + whole.length;
  }
  return [...nodes, line.slice(end)];
}

/** Each of `lines` has its text, and whether a code block is open at its start and at its end. */
export function reflect(lines) {
  const blocks = [];
  let quoting = false;
  for (const { line, wasOpen, open } of box.value.length > MOST_CHARS ? [] : lines) {
    // As in Markdown, a quote runs on until a blank line or another kind of block.
    quoting = !open && !wasOpen && (/^ {0,3}>/.test(line) || (quoting && !/^\s*($|[-*+#] |1\. )/.test(line)));
    if (open && !wasOpen) blocks.push(styled("div", "fenced"));
    if (open || wasOpen) blocks.at(-1).append(open && wasOpen ? line : mark(line), "\n");
    else blocks.push(styled("div", quoting ? "quoted" : "", ...inline(line)));
  }
  const isStyled = blocks.some((block) => block.className || block.firstElementChild);
  mirror.replaceChildren(...(isStyled ? blocks : []));
  // A text area has one font, so a code block makes all of it monospace.
  box.parentElement.classList.toggle("has-code", lines.some(({ open }) => open));
  follow();
}

const follow = () => (mirror.scrollTop = box.scrollTop);
box.addEventListener("scroll", follow);
