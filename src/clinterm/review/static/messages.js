// What the page tells the reviewer. News fades. A fault stays until it is dismissed or overcome.

const [status, fault, faultText] = ["status", "fault", "fault-text"].map((id) => document.getElementById(id));
let fading;

export function say(message) {
  status.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (status.textContent = ""), 5000);
}

/** After a refusal the page shows something else than the reviewer believes, so it holds still. */
export const isHeld = () => document.body.classList.contains("held");

export function complain(error) {
  if (isHeld() && !error.stale) return;
  say("");
  fault.hidden = false;
  faultText.textContent = error.message;
  document.body.classList.toggle("held", Boolean(error.stale));
}

export function dismiss() {
  fault.hidden = true;
  faultText.textContent = "";
  document.body.classList.remove("held");
}

/** Ask the frame to draw the view again from the store. */
export const outdated = () => dispatchEvent(new Event("outdated"));

fault.querySelector("button").addEventListener("click", dismiss);
addEventListener("keydown", (event) => event.key === "Escape" && dismiss());
