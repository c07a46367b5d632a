// Which words the doctor can have read: those that have been wholly on screen for a moment.

const READING_MS = 800, WHOLLY = 0.9;

export class Reading {
  #readAt = new WeakMap(); // when each word counts as read, which may be in the future
  #inSight = new Set();
  #observer = new IntersectionObserver((changes) => changes.forEach((each) => this.#note(each)), { threshold: WHOLLY });

  constructor() {
    document.addEventListener("visibilitychange", () => this.#inSight.forEach((word) => this.#time(word)));
  }

  /** Starts timing a word that is new, or has changed. */
  watch(word) {
    this.drop(word);
    this.#observer.observe(word);
  }

  drop(word) {
    this.#observer.unobserve(word);
    this.#inSight.delete(word);
    this.#readAt.delete(word);
  }

  wasRead(word, time) {
    return this.#readAt.get(word) <= time;
  }

  #note({ target, intersectionRatio }) {
    if (intersectionRatio >= WHOLLY) this.#inSight.add(target);
    else this.#inSight.delete(target);
    this.#time(target);
  }

  #time(word) {
    if (this.wasRead(word, performance.now())) return;
    if (this.#inSight.has(word) && !document.hidden) this.#readAt.set(word, performance.now() + READING_MS);
    else this.#readAt.delete(word);
  }
}
