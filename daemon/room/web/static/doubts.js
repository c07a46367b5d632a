// A button for each doubtful dose that the patient has been shown. It stays under the captions until it is dealt with.

import { arrange, byId, makeButton, write } from "./dom.js";

export class Doubts {
  #open;
  #buttons = new Map(); // by the id of the dose's first word

  /** `open` takes the id of a word, and returns whether that can still be changed. */
  constructor(open) {
    this.#open = open;
  }

  /** A dose that has become too old for the box to list keeps its button, until that is tapped. */
  show(blocks) {
    const shown = blocks.flatMap((block) => (block.state === "shown" ? block.words : []));
    const doubts = new Map(shown.filter((word) => word.is_doubtful && word.dose).map((word) => [word.phrase_start, word]));
    for (const { id } of blocks.flatMap((block) => block.words)) if (!doubts.has(id)) this.#buttons.delete(id);
    for (const [id, { phrase }] of doubts) {
      if (!this.#buttons.has(id)) this.#buttons.set(id, makeButton("", "", () => this.#tap(id)));
      write(this.#buttons.get(id), `Check ${phrase}`);
    }
    this.#draw();
  }

  forget() {
    this.#buttons.clear();
    this.#draw();
  }

  #tap(id) {
    if (!this.#open(id)) this.#buttons.delete(id);
    this.#draw();
  }

  #draw() {
    arrange(byId("doubts"), [...this.#buttons.values()]);
  }
}
