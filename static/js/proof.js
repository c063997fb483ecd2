// Moves the sign-in's proof from its cookie to storage that other ports can't read, and sends it with every write.
// playground/web/proof.py has the reason.
import { recall, remember } from "./memory.js";

const { content: name, dataset: { path } } = document.querySelector("meta[name=proof-cookie]");
const handed = document.cookie.match(`(?:^|; )${name}=([^;]+)`)?.[1];
if (handed && remember(name, handed)) document.cookie = `${name}=; path=${path}; max-age=0`;

const proof = () => recall(name) ?? "";

/** For a request that is made without htmx. */
export const ownHeaders = () => ({
  "HX-Request": "true",
  "HX-Current-URL": location.href,
  "Playground-Proof": proof(),
  ...JSON.parse(document.body.getAttribute("hx-headers")),
});

addEventListener("htmx:configRequest", ({ detail: { headers } }) => (headers["Playground-Proof"] = proof()));
addEventListener("formdata", ({ formData }) => formData.has("csrfmiddlewaretoken") && formData.set("proof", proof()), true);
