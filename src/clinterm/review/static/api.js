// Talking to the server, and saying so when it is slow or has stopped. Each tab has its own reviewer.

import { h } from "./dom.js";
import { complain, dismiss, outdated, say } from "./messages.js";

const SLOW = 500; // milliseconds before the page says that it is waiting
const RETRY = 1000;
const STOPPED = "clinterm review has stopped. Start it again, and open the link that it prints. All earlier work is safe.";
const RESTARTED = "clinterm review has been restarted. Open the new link that it printed. All earlier work is safe.";

/** The reviewer's name, and what the server says of the labels, assertions and other reviewers. */
export const outline = { reviewer: sessionStorage.getItem("reviewer") ?? "" };
const waiting = document.getElementById("waiting");
let slow = 0;
let watching = false;

const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY));

/** The server's response, or null if there is none. */
async function fetched(address, options) {
  let late = false;
  const timer = setTimeout(() => ((late = true), (waiting.hidden = !++slow)), SLOW);
  const response = await fetch(address, options).catch(() => null);
  clearTimeout(timer);
  if (late) waiting.hidden = !--slow;
  return response;
}

async function watchForReturn() {
  if (watching) return;
  watching = true;
  do await pause();
  while (!(await fetch("/api/outline").catch(() => null))?.ok);
  watching = false;
  dismiss();
  say("Connected again. The page shows what is stored.");
  outdated();
}

async function send(path, query, options) {
  const response = await fetched(`/api/${path}?${new URLSearchParams({ reviewer: outline.reviewer, ...query })}`, options);
  if (response?.ok) return response;
  if (response && response.status !== 401) {
    throw Object.assign(new Error(await response.text()), { stale: response.status === 409 });
  }
  watchForReturn();
  throw Object.assign(new Error(`${options ? "That was not saved: " : ""}${response ? RESTARTED : STOPPED}`), { lost: true });
}

export async function get(path, query) {
  return (await send(path, query)).json();
}

export async function post(path, body = {}, query = {}) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await send(path, query, { method: "POST", ...(body instanceof Blob ? { body } : json) })).json();
}

export async function download(path, name, query) {
  const href = URL.createObjectURL(await (await send(path, query)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let following;

/** Also keeps up the notice of how far marked identifiers are hidden in the folder's files. */
export async function loadOutline() {
  const wasBusy = outline.hiding?.busy;
  Object.assign(outline, await get("outline"));
  const { busy, fault, edited } = outline.hiding;
  const notice = document.getElementById("hiding");
  notice.textContent =
    busy ? "The folder’s files are being rewritten without the marked identifiers. Carry on, but share none of them yet."
    : fault ? `Marked identifiers are NOT hidden in the folder’s files. ${fault} Mend that, and start clinterm review again.`
    : edited.length ? `Marked identifiers are NOT hidden in ${edited.join(", ")}, which someone has edited. ` +
      "Delete what you edited, or move it somewhere safe, and repeat clinterm run."
    : "";
  notice.hidden = !notice.textContent;
  if (wasBusy && notice.hidden) say("Hidden everywhere.");
  clearTimeout(following);
  if (busy) following = setTimeout(() => loadOutline().catch(complain), RETRY);
  return notice.hidden;
}
