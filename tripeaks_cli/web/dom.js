// Small helpers for the elements of page.html.

export const byId = (id) => document.getElementById(id);
export const setText = (id, text) => (byId(id).textContent = text);
export const onClick = (id, action) => byId(id).addEventListener("click", action);

export function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}
