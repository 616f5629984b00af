// Every action of a reviewer goes through here, so that one gesture does one thing, to what she saw.

import { complain, dismiss, isHeld, outdated } from "./messages.js";

let last = Promise.resolve();
let pending = 0;
let failures = 0;

/** The action waits for earlier ones. It is dropped if one fails, as it counted on their effect. */
export const inTurn = (action) => (...given) => {
  const before = failures;
  if (isHeld()) return last;
  pending++;
  return (last = last.then(async () => {
    try {
      if (failures !== before) return;
      dismiss();
      await action(...given);
    } catch (error) {
      failures++;
      complain(error);
      if (error.stale) outdated();
    } finally {
      pending--;
    }
  }));
};

/** The action is dropped if another is under way: it would judge something that is not shown yet. */
export const alone = (action) => (...given) => (pending ? last : inTurn(action)(...given));

/** Resolves when the actions so far have ended. */
export const settled = () => last;

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// A double click is one click, and a held key presses a button once.
for (const type of ["mousedown", "click"]) {
  addEventListener(type, (event) => event.detail > 1 && event.target.closest("button:not([data-repeats])") && swallow(event), true);
}
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), true);
