// Building the page. Every string becomes a text node: nothing is ever parsed as HTML.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter((child) => child != null && child !== false));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** A button that shows the key which does the same. */
export function keyed(key, name, onclick, attributes = {}) {
  return h("button.keyed", { onclick, ...attributes }, name, key && h("kbd", { "aria-hidden": true }, key));
}

/** The classes that give a label its colour and its underline. */
export function labelStyle(label) {
  return ["problem", "test", "treatment"].includes(label) ? `mention ${label}` : "mention";
}

/** `columns` are headings; one that starts with # is over figures. */
export function table(columns, rows) {
  const heading = (name) =>
    h("th", { scope: "col", class: name.startsWith("#") && "figure" }, name.replace("#", ""));
  return h("div.scrolls", {}, h("table", {}, h("thead", {}, h("tr", {}, columns.map(heading))), h("tbody", {}, rows)));
}

let fading;

export function say(message) {
  const status = document.getElementById("status");
  document.getElementById("fault").textContent = "";
  status.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (status.textContent = ""), 4000);
}

export function complain(error) {
  say("");
  document.getElementById("fault").textContent = error.message;
}

/** Show a modal form. `submit` may throw, which keeps it open. Resolves when it has closed. */
export function ask(title, content, action, submit, { optional = true } = {}) {
  const fault = h("p.fault", { role: "alert" });
  const go = h("button.primary", {}, action);
  const cancel = h("button", { type: "button", hidden: !optional, onclick: () => dialog.close() }, "Cancel");
  async function onsubmit(event) {
    event.preventDefault();
    go.disabled = cancel.disabled = true;
    fill(go, "Working…");
    try {
      await submit();
      dialog.close();
    } catch (error) {
      fault.textContent = error.message;
      go.disabled = cancel.disabled = false;
      fill(go, action);
    }
  }
  const form = h("form", { onsubmit }, h("h2", {}, title), content, fault, h("div.controls", {}, go, cancel));
  const oncancel = (event) => (!optional || go.disabled) && event.preventDefault();
  const dialog = h("dialog.card", { "aria-label": title, oncancel }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.remove())));
}
