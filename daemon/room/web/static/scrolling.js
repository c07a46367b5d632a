// Keeps the newest words in sight. The list turns like a page, seldom, and never while it is in use.

import { byId } from "./dom.js";

const AFTER_POINTING_MS = 3000, AFTER_SCROLLING_MS = 15000, TOO_SOON_TO_AIM_MS = 400;
const NEWEST_LINE_AT = 0.7; // the share of the height above the newest line, after a page turn

export class Scrolling {
  #scroller = byId("scroller");
  #list = byId("blocks");
  #stillUntil = 0;
  #movedAt = -Infinity;
  #isPressed = false;
  #isAimed = true;
  isPinned = false; // true while a word is being corrected

  constructor() {
    const on = (type, act, options) => this.#scroller.addEventListener(type, act, { passive: true, ...options });
    for (const type of ["pointermove", "pointerup", "keydown"]) on(type, () => this.#keepStill(AFTER_POINTING_MS));
    for (const type of ["wheel", "touchmove"]) on(type, () => this.#keepStill(AFTER_SCROLLING_MS));
    on("scroll", () => this.#offerNewer());
    new ResizeObserver(() => this.#offerNewer()).observe(this.#scroller);
    // The words wrap anew when the device is turned, so the old place means nothing.
    matchMedia("(orientation: portrait)").addEventListener("change", () => {
      this.#scroller.scrollTop = this.#list.querySelector('[aria-expanded="true"]')?.offsetTop ?? this.#followedTop();
    });
    on("pointerdown", (event) => {
      this.#isPressed = true;
      this.#isAimed = event.timeStamp - this.#movedAt > TOO_SOON_TO_AIM_MS;
    });
    for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => (this.#isPressed = false));
    // A finger that was already on its way was aimed at something else.
    on("click", (event) => event.detail && !this.#isAimed && event.stopPropagation(), { capture: true });
    byId("newer").addEventListener("click", () => {
      this.#stillUntil = 0;
      this.#scroller.scrollTop = this.#turnedTop();
    });
  }

  get isInUse() {
    return this.isPinned || this.#isPressed || performance.now() < this.#stillUntil;
  }

  /** Takes out a block at the top, and leaves the rest where they are if it can. */
  remove(block) {
    const top = this.#scroller.scrollTop - block.getBoundingClientRect().height;
    block.remove();
    this.#scroller.scrollTop = top;
    if (top < 0) this.#movedAt = performance.now();
  }

  /** Scrolls to the newest words, but not past the first held block, which has yet to be read. */
  follow() {
    if (!this.isInUse && this.#hasNewer()) {
      const top = this.#followedTop();
      if (top > this.#scroller.scrollTop + 1) {
        this.#scroller.scrollTop = top;
        this.#movedAt = performance.now();
      }
    }
    this.#offerNewer();
  }

  /** Turns to a word that is out of sight. Its block starts the screenful, unless the word would then not fit. */
  reveal(word) {
    const { scrollTop, clientHeight } = this.#scroller, bottom = word.offsetTop + word.offsetHeight;
    if (word.offsetTop >= scrollTop && bottom <= scrollTop + clientHeight) return;
    const blockTop = word.closest(".block").offsetTop;
    this.#scroller.scrollTop = bottom - blockTop <= clientHeight ? blockTop : word.offsetTop;
    this.#movedAt = performance.now();
  }

  reset() {
    this.#stillUntil = this.#scroller.scrollTop = 0;
    this.#offerNewer();
  }

  #keepStill(ms) {
    this.#stillUntil = Math.max(this.#stillUntil, performance.now() + ms);
  }

  #turnedTop() {
    return this.#list.offsetHeight - NEWEST_LINE_AT * this.#scroller.clientHeight;
  }

  #followedTop() {
    return Math.min(this.#turnedTop(), this.#list.querySelector(".held")?.offsetTop ?? Infinity);
  }

  #hasNewer() {
    return this.#list.offsetHeight > this.#scroller.scrollTop + this.#scroller.clientHeight + 1;
  }

  #offerNewer() {
    byId("newer").hidden = !this.#hasNewer();
  }
}
