// The box's offers to learn a typed word, shown one at a time.

import { byId, onSubmit, write } from "./dom.js";

export class Offers {
  #offers = [];

  constructor(ask) {
    onSubmit(byId("offer"), () => {
      const offer = { text: this.#offers[0].text, word_class: byId("kind").value };
      const command = { type: "learn", text: offer.text, class: offer.word_class };
      if (ask(command, { words: offer.text, reopen: () => this.add(offer) })) this.#next();
    });
    byId("decline").addEventListener("click", () => this.#next());
  }

  add({ text, word_class }) {
    if (!this.#offers.some((offer) => offer.text === text)) this.#offers.push({ text, word_class });
    if (this.#offers.length === 1) byId("kind").value = word_class;
    this.#draw();
    return true;
  }

  forget() {
    this.#offers = [];
    this.#draw();
  }

  #next() {
    this.#offers.shift();
    byId("kind").value = this.#offers[0]?.word_class ?? "";
    this.#draw();
    byId("tools").focus({ preventScroll: true });
  }

  #draw() {
    const [offer, ...rest] = this.#offers, more = rest.length ? ` (${rest.length} more to come)` : "";
    byId("offer").hidden = !offer;
    write(byId("offered"), offer ? `Add “${offer.text}” to the clinic’s words?${more}` : "");
  }
}
