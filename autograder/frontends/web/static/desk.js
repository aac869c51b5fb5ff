// One question, answer after answer. The server renders each screen and judges each mark.

import { isTyping, keyOf, post } from "./site.js";

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const screen = $("#screen");
const notice = $("#notice");
const here = location.pathname;
const single = new URLSearchParams(location.search).has("single"); // came for one answer only
const RETRY_MS = 1000;
const HOLD_MS = 15000;
const WORD_MS = 600;

let answer = null; // what is shown: its key, its digests and its stored mark
let draft = null; // what is entered for it, kept in the browser until the server has it
let lastLetterAt = -Infinity;

const busy = () => screen.ariaBusy === "true";
const draftName = (key) => `draft ${screen.dataset.marker} ${here} ${key}`;
const saved = () => JSON.parse(sessionStorage.getItem(here) ?? "[]"); // to undo, newest last
const newName = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function tell(text, mustDismiss = false) {
  notice.hidden = !text;
  notice.querySelector("p").textContent = text;
  $("#dismiss").hidden = !mustDismiss;
}

// Keys do nothing meanwhile, so none can fall on an answer that is not yet shown.
async function request(action, body) {
  screen.ariaBusy = "true";
  for (;;) {
    const reply = await post(`${here}/${action}`, body);
    const passing = [0, 401, 403, 429].includes(reply.status) || reply.status >= 500;
    if (!passing) {
      tell("");
      return reply;
    }
    tell(`${notice.dataset[action === "save" ? "retrying" : "loading"]} ${reply.problem}`);
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

async function show(wanted, refusal = "") {
  let reply = await request("show", wanted);
  if (reply.status !== 200 && wanted.key) {
    refusal ||= reply.problem;
    reply = await request("show", {});
  }
  if (reply.status === 200) display(reply);
  else refusal ||= reply.problem;
  if (refusal) tell(refusal, true);
}

function display(reply) {
  screen.innerHTML = reply.html;
  answer = reply.answer ?? null;
  count(reply.left);
  const query = answer ? `?answer=${answer.key}${single ? "&single" : ""}` : "";
  history.replaceState(null, "", here + query);
  screen.ariaBusy = "false";
  if (answer) restore();
}

function restore() {
  const kept = JSON.parse(localStorage.getItem(draftName(answer.key)));
  draft = { ...answer.stored, key: answer.key, seen: answer.seen, save: newName() };
  if (kept?.save === answer.save) {
    localStorage.removeItem(draftName(answer.key)); // it was stored, though no reply came
  } else if (kept && JSON.stringify(kept.seen) === JSON.stringify(answer.seen)) {
    draft = kept;
  } else if (kept) {
    // Another marker's comment is shown, and stays unless it is deleted on purpose.
    const both = kept.comment.includes(draft.comment) ? [] : [draft.comment];
    draft.comment = [...both, kept.comment].join("\n\n").trim();
    keep();
    tell(notice.dataset.changed, true);
  }
  $("#comment").value = draft.comment;
  draw();
  preview();
  if (draft.sent) actions.save();
}

function keep() {
  localStorage.setItem(draftName(draft.key), JSON.stringify(draft));
}

function change(values) {
  Object.assign(draft, values);
  $("#problem").textContent = "";
  keep();
  draw();
}

function draw() {
  let score = 0;
  $$(".item").forEach((item, index) => {
    const share = draft.shares?.[index] ?? 0;
    score += share * item.dataset.worth;
    item.dataset.share = share;
    for (const button of item.querySelectorAll("button")) {
      button.ariaPressed = Number(button.dataset.share) === share;
    }
  });
  $("#mark").value = draft.shares ? Math.round(score * 100) / 100 : draft.mark;
}

function count(left) {
  $("#left").textContent = $("#left").dataset.wording.replace("{0}", left);
}

async function preview() {
  const [box, text] = [$("#preview"), draft.comment];
  const reply = /[$*_`\\]/.test(text) ? await post(`${document.documentElement.dataset.root}/preview`, text) : {};
  if (text !== draft.comment) return;
  box.hidden = !reply.html;
  box.innerHTML = reply.html ?? "";
}

const actions = {
  share({ item, share }) {
    const shares = draft.shares ?? $$(".item").map(() => 0);
    shares[item] = shares[item] === Number(share) ? 0 : Number(share);
    change({ shares, mark: "" });
  },
  all({ share }) {
    change({ shares: $$(".item").map(() => Number(share)), mark: "" });
  },
  zoom() {
    $("#figures")?.classList.toggle("large");
    $("#figures")?.scrollIntoView({ block: "nearest" });
  },
  offer() {
    $("#reuse").hidden = !$("#reuse").hidden;
  },
  reuse({ text }) {
    $("#reuse").hidden = true;
    $("#comment").value = `${draft.comment}\n\n${text}`.trim();
    change({ comment: $("#comment").value });
    preview();
  },
  skip: () => show({ skip: true }),
  async save() {
    change({ sent: true }); // so that a reload sends it again
    const reply = await request("save", draft);
    if (reply.status === 200) {
      localStorage.removeItem(draftName(draft.key));
      sessionStorage.setItem(here, JSON.stringify([...saved().slice(-200), draft]));
      if (single) location.assign(`${screen.dataset.base}/student/${draft.key}`);
      else display(reply);
      return;
    }
    change({ sent: false });
    const refusal = `${notice.dataset.refused} ${reply.problem}`;
    if ([404, 409].includes(reply.status)) return show({ key: draft.key }, refusal);
    $("#problem").textContent = refusal;
    screen.ariaBusy = "false";
  },
  async undo() {
    const last = saved().at(-1);
    if (!last) return tell(notice.dataset.noUndo, true);
    const reply = await request("undo", { key: last.key, save: last.save });
    sessionStorage.setItem(here, JSON.stringify(saved().slice(0, -1)));
    if (reply.status !== 200) return show({ key: last.key }, reply.problem);
    display(reply);
    if (last.seen.rubric === answer.seen.rubric) {
      $("#comment").value = last.comment;
      change({ shares: last.shares, mark: last.mark, comment: last.comment });
    }
    $("#problem").textContent = notice.dataset.undone;
  },
};

const blocked = () => busy() || !notice.hidden;

screen.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do]");
  if (!button || blocked()) return;
  if (detail) button.blur(); // after a mouse click, Enter still means save
  actions[button.dataset.do](button.dataset);
});

screen.addEventListener("beforeinput", (event) => {
  if (blocked()) event.preventDefault();
});

screen.addEventListener("input", ({ target }) => {
  if (target.id === "mark") return change({ mark: target.value, shares: null });
  change({ comment: target.value });
  preview();
});

$("#dismiss").addEventListener("click", () => tell(""));

// Words or a number typed outside their box must not be taken for commands, least of all Undo.
function isStray(event, key) {
  const pressesButton = key === " " && event.target.matches("button, summary");
  if (!answer || key.length > 1 || isTyping(event) || pressesButton) return false;
  const inAWord = key === "u" && event.timeStamp - lastLetterAt < WORD_MS;
  return inAWord || !$(`[data-key="${CSS.escape(key)}"]`);
}

// Another tab may be on the same answer.
addEventListener("storage", ({ key, newValue }) => {
  if (!answer || key !== draftName(answer.key) || !newValue) return;
  const theirs = JSON.parse(newValue);
  if (JSON.stringify(theirs.seen) !== JSON.stringify(draft.seen)) return;
  Object.assign(draft, { shares: theirs.shares, mark: theirs.mark, comment: theirs.comment });
  $("#comment").value = draft.comment;
  draw();
});

// Runs before the keys that all pages share. A refusal takes Esc, which marking never needs.
document.addEventListener(
  "keydown",
  (event) => {
    const key = keyOf(event);
    const withControl = event.ctrlKey || event.metaKey;
    if (event.isComposing) return;
    if (key === "escape") {
      if (!$("#dismiss").hidden) tell("");
      if ($("#reuse")) $("#reuse").hidden = true;
      document.activeElement.blur();
    } else if (blocked()) {
      if (event.key.length === 1 && !withControl) event.preventDefault();
    } else if (key === "enter" && isTyping(event) && (withControl || event.target.id === "mark")) {
      event.preventDefault();
      if (!event.repeat) actions.save();
    } else if (/^\d$/.test(key) && $("#reuse")?.hidden === false && !isTyping(event)) {
      event.preventDefault();
      $$("#reuse button")[key - 1]?.click();
    } else if (!withControl && !event.altKey && isStray(event, key)) {
      event.preventDefault();
      tell(notice.dataset.stray, true);
    }
    lastLetterAt = /^[a-tv-z]$/.test(key) && !isTyping(event) ? event.timeStamp : -Infinity;
  },
  { capture: true },
);

setInterval(async () => {
  if (blocked()) return;
  if (!answer) return show({});
  const reply = await post(`${here}/hold`, answer.seen.mark);
  if (reply.status === 200 && !blocked()) count(reply.left);
}, HOLD_MS);

show({ key: new URLSearchParams(location.search).get("answer") ?? "" });
