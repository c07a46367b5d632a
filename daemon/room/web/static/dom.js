// DOM helpers. Text reaches the page only through textContent, so it never becomes markup.

const ARMED_MS = 5000;

export const byId = (id) => document.getElementById(id);

export function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Only a change is written, so that a screen reader does not repeat itself. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Makes `children` the children of `parent`, and leaves alone those that are in place. */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, n) => {
    if (parent.children[n] !== child) parent.insertBefore(child, parent.children[n] ?? null);
  });
}

export function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}

/** Empties a field by putting a new one in its place, since Undo could bring back the old one's text. */
export function wipe(id) {
  const old = byId(id), fresh = old.cloneNode(), hadFocus = old === document.activeElement;
  fresh.value = "";
  old.replaceWith(fresh);
  if (hadFocus) fresh.focus();
}

/** Guards an action that cannot be undone: the first tap only asks for a second. */
export function onSecondTap(button, act) {
  let timer;
  button.addEventListener("click", () => {
    clearTimeout(timer);
    if (button.classList.contains("armed")) {
      disarm(button);
      act();
    } else {
      button.dataset.label = button.textContent;
      button.classList.add("armed");
      write(button, "Sure?");
      timer = setTimeout(() => disarm(button), ARMED_MS);
    }
  });
}

export function disarm(button) {
  if (button.classList.contains("armed")) write(button, button.dataset.label);
  button.classList.remove("armed");
}
