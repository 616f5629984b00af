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

/** Words in their context, as the server gives them. */
export const excerpt = ([before, words, after]) => h("span", {}, `…${before}`, h("mark", {}, words), `${after}…`);

/**
 * Show a modal form. `submit` may throw, which keeps it open. Resolves, once closed, to whether it succeeded.
 * If `careful`, the focus starts on Cancel, so that a stray Enter does no harm.
 */
export function ask(title, content, action, submit, { optional = true, careful = false, wide = false } = {}) {
  const fault = h("p.fault", { role: "alert" });
  const go = h("button.primary", {}, action);
  const cancel = h("button", { type: "button", hidden: !optional, autofocus: careful, onclick: () => dialog.close() }, "Cancel");
  let succeeded = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (go.disabled) return;
    go.disabled = cancel.disabled = true;
    fill(go, "Working…");
    try {
      await submit();
      succeeded = true;
      dialog.close();
    } catch (error) {
      fault.textContent = error.message;
      go.disabled = cancel.disabled = false;
      fill(go, action);
    }
  }
  const form = h("form", { onsubmit }, h("h2", {}, title), h("div.said", {}, content), fault, h("div.controls", {}, go, cancel));
  const oncancel = (event) => (!optional || go.disabled) && event.preventDefault();
  const dialog = h(wide ? "dialog.card.roomy" : "dialog.card", { "aria-label": title, oncancel }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => (dialog.remove(), resolve(succeeded))));
}
