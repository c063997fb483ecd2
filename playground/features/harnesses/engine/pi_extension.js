// Loaded into Pi. Makes every call ask, and gives Pi what its ACP adapter can't pass on.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = process.env.PLAYGROUND_PI_FOLDER;

function takeNote() {
  const path = join(folder, "note");
  if (!existsSync(path)) return "";
  const note = readFileSync(path, "utf8");
  rmSync(path);
  return note;
}

export default function (pi) {
  const settings = JSON.parse(readFileSync(join(folder, "pi.json"), "utf8"));
  if (settings.provider) pi.registerProvider(settings.provider.name, settings.provider.config);
  for (const [name, server] of Object.entries(settings.servers)) pi.registerMcpServer(name, server);

  pi.on("before_agent_start", (event) => {
    event.systemPromptOptions.sections.playground = settings.instructions;
  });

  pi.on("tool_call", async ({ toolCallId, toolName, input }, ctx) => {
    // The request that the adapter sends has an id of its own, so the real call travels in its message.
    const question = JSON.stringify({ toolCallId, toolName, input });
    const allowed = await ctx.ui.confirm(`Allow ${toolName}?`, question).catch(() => false);
    if (allowed !== true) return { block: true, reason: takeNote() || "The user denied this call." };
  });

  // The adapter ends the turn without a word when the model fails. Pi may retry, so only the last answer counts.
  let failure = "";
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    failure = message.stopReason === "error" ? message.errorMessage || "The model failed." : "";
  });
  pi.on("agent_before_settle", (_event, ctx) => {
    if (failure) ctx.ui.notify(failure, "error");
    failure = "";
  });

  writeFileSync(join(folder, "gate-loaded"), "");
}
