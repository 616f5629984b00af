// Talking to the server. Each tab has its own reviewer.

import { h } from "./dom.js";

/** The reviewer's name, and what the server says of the labels, assertions and other reviewers. */
export const outline = { reviewer: sessionStorage.getItem("reviewer") ?? "" };

async function send(path, query, options) {
  const address = `/api/${path}?${new URLSearchParams({ reviewer: outline.reviewer, ...query })}`;
  const response = await fetch(address, options).catch(() => {
    throw new Error("That was not saved: clinterm review has stopped. Start it again; all earlier work is safe.");
  });
  if (response.ok) return response;
  throw Object.assign(new Error(await response.text()), { stale: response.status === 409 });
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

export async function loadOutline() {
  Object.assign(outline, await get("outline"));
  const notice = document.getElementById("edited");
  notice.hidden = !outline.edited.length;
  notice.textContent =
    `Marked identifiers are NOT hidden in ${outline.edited.join(", ")}, which someone has edited. ` +
    "Delete what you edited, or move it somewhere safe, and repeat clinterm run.";
}
