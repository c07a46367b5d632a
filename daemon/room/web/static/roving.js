// One tab stop for all the words, and arrow keys between them.

const STOPS = ".block:not([inert]) button:not([hidden], :disabled)";

export class Roving {
  #list;
  #stop = null;

  constructor(list) {
    this.#list = list;
    list.addEventListener("focusin", ({ target }) => this.#moveStop(target));
    list.addEventListener("keydown", (event) => {
      const next = event.altKey || event.ctrlKey || event.metaKey ? null : this.#next(event.key, event.target);
      if (!next) return;
      event.preventDefault();
      next.focus();
    });
  }

  /** Runs `redraw`, and keeps the focus. From outside, Tab leads to the latest doubtful word, or the last. */
  through(redraw) {
    const focused = this.#list.contains(document.activeElement) ? document.activeElement : null;
    const block = focused?.closest(".block");
    redraw();
    const stops = this.#stops(), last = (kind) => stops.findLast((each) => each.matches(kind));
    const kept = focused && (stops.includes(focused) ? focused : stops.find((each) => block.contains(each)));
    this.#moveStop(kept ?? last(".doubtful") ?? last(".word") ?? null);
    if (focused && this.#stop !== document.activeElement) this.#stop?.focus({ preventScroll: true });
  }

  #stops() {
    return [...this.#list.querySelectorAll(STOPS)];
  }

  #moveStop(element) {
    if (this.#stop === element) return;
    if (this.#stop) this.#stop.tabIndex = -1;
    if (element) element.tabIndex = 0;
    this.#stop = element;
  }

  #next(key, from) {
    const stops = this.#stops(), at = stops.indexOf(from);
    const firsts = stops.filter((each, n) => each.closest(".block") !== stops[n - 1]?.closest(".block"));
    const block = firsts.findIndex((each) => each.closest(".block").contains(from));
    return {
      ArrowLeft: stops[at - 1],
      ArrowRight: stops[at + 1],
      ArrowUp: firsts[block - 1],
      ArrowDown: firsts[block + 1],
      Home: stops[0],
      End: stops.findLast((each) => each.matches(".word")),
    }[key];
  }
}
