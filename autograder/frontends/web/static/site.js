// What every page does: posts to the server, and presses whatever has a key.

const root = document.documentElement;

// Gives {status, ...reply}. The status is 0 if the server did not answer.
export async function post(address, body) {
  const prefix = `${root.dataset.csrf}=`;
  const cookie = document.cookie.split("; ").find((one) => one.startsWith(prefix)) ?? prefix;
  const isUpload = body instanceof FormData;
  const type = isUpload ? {} : { "content-type": "application/json" };
  try {
    const response = await fetch(address, {
      method: "POST",
      headers: { "x-csrftoken": cookie.slice(prefix.length), ...type },
      body: isUpload ? body : JSON.stringify(body),
      signal: AbortSignal.timeout(isUpload ? 600000 : 20000),
    });
    const isJson = response.headers.get("content-type") === "application/json";
    const reply = isJson ? await response.json() : { problem: `${root.dataset.offline} (${response.status})` };
    return { ...reply, status: response.status };
  } catch {
    return { status: 0, problem: root.dataset.offline };
  }
}

// Digits go by position, since some keyboards need Shift for them.
export function keyOf(event) {
  return event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? event.key.toLowerCase();
}

export function isTyping(event) {
  return event.target.matches("input, textarea");
}

document.addEventListener("keydown", (event) => {
  const held = event.ctrlKey || event.metaKey || event.altKey;
  if (event.defaultPrevented || event.repeat || held || isTyping(event)) return;
  const key = keyOf(event);
  if (key === "enter" && event.target.matches("a, button, summary")) return;
  const target = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input, textarea")) {
    target.focus();
    if (target.matches("input")) target.select();
  } else {
    target.click();
  }
});

document.addEventListener("click", async ({ target }) => {
  const preference = target.closest("[data-prefer]")?.dataset.prefer;
  if (preference) await post(`${root.dataset.root}/preferences`, JSON.parse(preference));
  else if (target.closest("#sign-out")) await post(`${root.dataset.root}/signout`, {});
  else return;
  location.reload();
});

document.querySelector("form#worths")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const reply = await post(form.dataset.to, [...form.querySelectorAll("input")].map((box) => box.value));
  if (reply.status === 200) location.reload();
  else form.querySelector("[role=alert]").textContent = reply.problem;
});

// Sends a form's fields, and then shows the page again, or the reply's notice or problem.
for (const form of document.querySelectorAll("form[data-post]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const reply = await post(form.dataset.post, Object.fromEntries(new FormData(form)));
    if (reply.status === 200 && !reply.notice) location.reload();
    else form.querySelector("[role=alert]").textContent = (reply.notice ?? reply.problem).replaceAll("`", "");
  });
}

// A page that shows what is going on now, and keeps whatever is being typed on it.
const LIVE_MS = 10000;
async function refresh() {
  const response = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const now = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      if (!part.contains(document.activeElement)) part.replaceWith(now.getElementById(part.id) ?? part);
    }
  }
  setTimeout(refresh, LIVE_MS);
}
if (document.querySelector("[data-live]")) setTimeout(refresh, LIVE_MS);
