// Hands work in, and waits for its feedback.

import { post } from "./site.js";

const FIRST_WAIT_MS = 150;
const LONGEST_WAIT_MS = 5000;

const form = document.querySelector("#hand-in");
form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [button, alert] = [form.querySelector("button"), form.querySelector("[role=alert]")];
  const size = [...form.elements.files.files].reduce((sum, file) => sum + file.size, 0);
  alert.textContent = "";
  button.disabled = true;
  const reply =
    size > Number(form.dataset.limit)
      ? { problem: form.dataset.tooLarge }
      : await post(form.dataset.to, new FormData(form));
  button.disabled = false;
  if (reply.status === 200) return location.assign(reply.address);
  // With no answer from the site itself, it may or may not have been stored.
  const unknown = [0, 500, 502, 504].includes(reply.status);
  alert.textContent = `${unknown ? form.dataset.unknown : form.dataset.refused} ${reply.problem}`;
});

// It asks less often as the wait grows, since the whole class may be waiting.
const began = Date.now();
async function ask() {
  const response = await fetch(`${location.pathname}/state`).catch(() => null);
  const state = response?.ok ? (await response.json()).state : "queued";
  if (state !== "queued" || response?.status === 401) return location.reload();
  setTimeout(ask, Math.min(Math.max(FIRST_WAIT_MS, (Date.now() - began) / 6), LONGEST_WAIT_MS));
}
if (document.querySelector("#queued")) setTimeout(ask, FIRST_WAIT_MS);
