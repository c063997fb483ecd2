// The composer's files. Each is uploaded at once, and the server answers with its chip and a ticket for it.
export function manageUploads({ form, files, request, report, tickets, setTickets }) {
  const { uploads: address, discard, mostMb, mostFiles } = form.dataset;
  const running = new Set();
  const chipsOf = (html) => [...Object.assign(document.createElement("template"), { innerHTML: html }).content.children];
  const chips = () => [...files.querySelectorAll("[data-ticket]")];

  /** Resolves to whether all went as the user wanted. */
  async function upload(file) {
    const chip = document.getElementById("uploading").content.firstElementChild.cloneNode(true);
    chip.querySelector(".truncate").textContent = file.name;
    files.append(chip);
    const body = new FormData();
    body.append("file", file);
    try {
      const html = await request("POST", address, body, (xhr) => {
        xhr.timeout = 0;
        xhr.upload.onprogress = ({ loaded, total }) => total && (chip.querySelector("progress").value = loaded / total);
        chip.querySelector("button").onclick = () => (chip.remove(), xhr.abort());
      });
      const [stored] = chipsOf(html);
      chip.replaceWith(stored);
      setTickets([...tickets(), stored.dataset.ticket]);
      return true;
    } catch (reason) {
      if (!chip.isConnected) return true;
      chip.remove();
      report(`“${file.name}” wasn't attached. ${reason}`);
      return false;
    }
  }

  function track(work) {
    running.add(work);
    work.finally(() => running.delete(work));
  }

  function add(chosen) {
    const refusals = [];
    for (const file of chosen) {
      if (file.size > mostMb * 2 ** 20) refusals.push(`“${file.name}” is over the limit of ${mostMb} MB for a file, so it wasn't attached.`);
      else if (files.children.length >= mostFiles) refusals.push(`A message can have at most ${mostFiles} files, so the rest weren't attached.`);
      else track(upload(file));
    }
    report([...new Set(refusals)].join(" "));
  }

  async function redraw() {
    const asked = tickets().join();
    const html = asked && (await request("GET", `${address}?${new URLSearchParams(tickets().map((ticket) => ["file", ticket]))}`));
    if (tickets().join() !== asked) return redraw();
    for (const chip of chips()) chip.remove();
    files.prepend(...chipsOf(html));
    if (chips().length !== tickets().length) setTickets(chips().map((chip) => chip.dataset.ticket));
  }

  function forget(gone) {
    for (const chip of chips()) if (gone.includes(chip.dataset.ticket)) chip.remove();
    setTickets(tickets().filter((ticket) => !gone.includes(ticket)));
  }

  files.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) form.elements.text.focus();
    const ticket = button?.parentElement.dataset.ticket;
    if (!ticket) return;
    forget([ticket]);
    request("POST", discard, new URLSearchParams({ file: ticket })).catch(() => report("The file is off the message, but is still in the workspace."));
  });
  // Whether the model can see an image depends on the agent's setup.
  document.body.addEventListener("changed:agent", () => redraw().catch(() => {}));

  return { add, forget, redraw: () => redraw().catch(report), finished: async () => (await Promise.all(running)).every(Boolean) };
}
