// The panel beside the captions: a word's rivals and field, or the offer to learn a word, or the guide.

import { byId, make, onSubmit, wipe, write } from "./dom.js";
import { BARE_NUMBER } from "./doses.js";

const CONTEXT_WORDS = 2;

const withMarksJoined = (text) => text.replace(/ ([,.?])(?= |$)/g, "$1");

export class Editor {
  #listener;
  #chosen = null; // { word, block, seen }, as they were when tapped, so that no rival moves
  #offers = [];

  /** `listener` has ask(command, undo, seen) and mark(id of a word, or null). */
  constructor(listener) {
    this.#listener = listener;
    byId("close").addEventListener("click", () => this.#close());
    byId("confirm").addEventListener("click", () => this.#replace(this.#chosen.word.text));
    byId("delete").addEventListener("click", () => this.#replace(""));
    onSubmit(byId("retype"), () => {
      const text = byId("replacement").value.trim();
      if (text) this.#replace(text);
      else byId("replacement").focus();
    });
    byId("retype").addEventListener("input", () => this.#drawUnit());
    onSubmit(byId("offer"), () => {
      if (listener.ask({ type: "learn", text: this.#offers[0], class: byId("kind").value })) this.#nextOffer();
    });
    byId("decline").addEventListener("click", () => this.#nextOffer());
    addEventListener("keydown", (event) => this.#chosen && this.#press(event));
  }

  open(word, block, seen) {
    if (word.id !== this.#chosen?.word.id) wipe("replacement");
    this.#chosen = { word, block, seen };
    const at = block.words.indexOf(word);
    const texts = (from, to) => block.words.slice(Math.max(0, from), to).map((each) => each.text).join(" ");
    byId("phrase").replaceChildren(
      withMarksJoined(`${texts(at - CONTEXT_WORDS, at)} `).replace(/^[,.?] /, ""),
      make("b", "", word.text || "(deleted)"),
      withMarksJoined(` ${texts(at + 1, at + 1 + CONTEXT_WORDS)}`),
    );
    byId("rivals").replaceChildren(...word.rivals.filter(Boolean).map((text) => this.#rival(text)));
    byId("confirm").hidden = byId("delete").hidden = !word.text;
    this.#draw();
    byId("tools").focus({ preventScroll: true }); // not the field, whose keyboard would hide the rivals
  }

  offer(text) {
    if (!this.#offers.includes(text)) this.#offers.push(text);
    this.#draw();
  }

  forget() {
    this.#offers = [];
    this.#close();
  }

  #rival(text) {
    const button = Object.assign(make("button", "", text), { type: "button" });
    button.dataset.edits = "";
    button.addEventListener("click", () => this.#replace(text));
    return button;
  }

  #replace(text) {
    const { word, block, seen } = this.#chosen, typed = byId("replacement").value;
    const reopen = () => {
      if (this.#chosen) return;
      this.open(word, block, seen);
      byId("replacement").value = typed;
      this.#drawUnit();
    };
    if (this.#listener.ask({ type: "replace", word: word.id, text }, reopen, seen)) this.#close();
  }

  #press({ key, target, ctrlKey, metaKey }) {
    if (key === "Escape") this.#close();
    else if (target === byId("tools") && /^\S$/u.test(key) && !ctrlKey && !metaKey) byId("replacement").focus();
  }

  #nextOffer() {
    this.#offers.shift();
    byId("offer").reset();
    this.#draw();
    byId("tools").focus({ preventScroll: true });
  }

  #close() {
    this.#chosen = null;
    byId("phrase").replaceChildren();
    byId("rivals").replaceChildren();
    wipe("replacement");
    this.#draw();
  }

  /** The box adds the old unit to a bare number. */
  #drawUnit() {
    const typed = byId("replacement").value.trim();
    write(byId("unit"), !typed || BARE_NUMBER.test(typed) ? (this.#chosen?.word.unit ?? "") : "");
  }

  #draw() {
    this.#drawUnit();
    const [offer] = this.#offers, shown = this.#chosen ? "editor" : offer ? "offer" : "guide";
    for (const panel of byId("tools").children) panel.hidden = panel.id !== shown;
    write(byId("offered"), offer ? `Add “${offer}” to the clinic’s words?` : "");
    byId("tools").setAttribute("aria-label", this.#chosen ? `Correct ${this.#chosen.word.text}` : "Correction");
    this.#listener.mark(this.#chosen?.word.id ?? null);
  }
}
