// DOM helpers. Text reaches the page only through textContent, so it never becomes markup.

const ARMED_MS = 5000;
const DOUBLE_TAP_MS = 600, DOUBLE_TAP_PX = 32;

export const byId = (id) => document.getElementById(id);

export function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function makeButton(className, text, onClick) {
  const button = Object.assign(make("button", className, text), { type: "button" });
  button.addEventListener("click", onClick);
  return button;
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

/** Sets a field's text by putting a new field in its place, since Undo could bring back the old one's text. */
export function wipe(id, text = "") {
  const old = byId(id), fresh = old.cloneNode(), hadFocus = old === document.activeElement;
  fresh.value = text;
  old.replaceWith(fresh);
  if (hadFocus) fresh.focus();
}

/** Makes the second tap of a double tap do nothing, whichever button has come under the finger by then. */
export function ignoreDoubleTaps() {
  let last = { timeStamp: -Infinity };
  addEventListener("click", (event) => {
    if (!event.detail) return; // a key press
    const { timeStamp, x, y } = event;
    const isDouble = timeStamp - last.timeStamp < DOUBLE_TAP_MS && Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PX;
    last = { timeStamp, x, y };
    if (!isDouble || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
}

/** Guards an action: the first tap only asks for a second, which counts after a pause. */
export function onSecondTap(button, act, onFirstTap = () => {}) {
  let timer, tappedAt;
  button.addEventListener("click", ({ timeStamp }) => {
    if (!button.classList.contains("armed")) {
      button.dataset.label = button.textContent;
      button.classList.add("armed");
      write(button, "Sure?");
      clearTimeout(timer);
      timer = setTimeout(() => disarm(button), ARMED_MS);
      onFirstTap();
    } else if (timeStamp - tappedAt >= DOUBLE_TAP_MS) {
      disarm(button);
      act();
    }
    tappedAt = timeStamp;
  });
}

export function disarm(button) {
  if (button.classList.contains("armed")) write(button, button.dataset.label);
  button.classList.remove("armed");
}
