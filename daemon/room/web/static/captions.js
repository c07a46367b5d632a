// Draws the blocks of words. Each keeps its element for life, so an update disturbs neither a tap nor the focus.

import { arrange, byId, disarm, make, onSecondTap, write } from "./dom.js";
import { Reading } from "./reading.js";
import { Roving } from "./roving.js";
import { Scrolling } from "./scrolling.js";

const SURE = 0.9, LIKELY = 0.7;
const SENTENCE_ENDS = [".", "?"], MARKS = [",", ...SENTENCE_ENDS];
const SPOKEN_TRAITS = ["doubtful", "unsure", "corrected"];

export class Captions {
  #list = byId("blocks");
  #reading = new Reading();
  #roving = new Roving(this.#list);
  #scrolling = new Scrolling();
  #blocks = [];
  #blockElements = new Map();
  #wordElements = new Map();
  #chosen = null;
  #pressedAt = 0;
  #listener;

  /** `listener` has choose(word, block), ask(message) and tell(tone, text). */
  constructor(listener) {
    this.#listener = listener;
    addEventListener("pointerdown", (event) => (this.#pressedAt = event.timeStamp), { capture: true });
    byId("send-all").addEventListener("click", (event) => this.#send(this.#blocks, event));
  }

  show(blocks) {
    if (JSON.stringify(blocks) !== JSON.stringify(this.#blocks)) {
      this.#blocks = blocks;
      this.#roving.through(() => this.#draw());
    }
    if (!this.#scrolling.isInUse) this.#removeOld();
    this.#scrolling.follow();
  }

  /** Marks the word that is being corrected, or with null gives the focus back to it. */
  choose(id) {
    const old = this.#wordElements.get(this.#chosen);
    old?.setAttribute("aria-expanded", false);
    if (id === null) old?.focus({ preventScroll: true });
    this.#wordElements.get(id)?.setAttribute("aria-expanded", true);
    this.#chosen = id;
    this.#scrolling.isPinned = id !== null;
  }

  forget() {
    this.#blocks = [];
    this.#blockElements.clear();
    this.#roving.through(() => this.#list.replaceChildren());
    this.#dropLostWords();
    this.choose(null);
    this.#scrolling.reset();
  }

  #draw() {
    const current = this.#blocks.map((block) => this.#drawBlock(block));
    // A block that the box no longer lists stays at the top until the list is at rest.
    const old = [...this.#list.children];
    const leaving = old.slice(0, Math.max(0, old.indexOf(current[0])));
    for (const element of leaving) element.inert = true;
    arrange(this.#list, [...leaving, ...current]);
    this.#blockElements = new Map(this.#blocks.map((block, n) => [block.id, current[n]]));
    this.#dropLostWords();
  }

  #removeOld() {
    const old = this.#list.querySelectorAll(".block[inert]");
    old.forEach((block) => this.#scrolling.remove(block));
    if (old.length) this.#dropLostWords();
  }

  #dropLostWords() {
    for (const [id, element] of this.#wordElements) {
      if (element.isConnected) continue;
      this.#reading.drop(element);
      this.#wordElements.delete(id);
    }
  }

  #drawBlock(block) {
    const element = this.#blockElements.get(block.id) ?? this.#newBlock(block);
    const [words, send, withdraw, state] = element.children;
    const className = `block ${block.state}${block.is_typed ? " typed" : ""}`;
    if (element.className !== className) {
      element.className = className;
      words.setAttribute("aria-label", block.state);
      send.hidden = block.state !== "held";
      withdraw.hidden = block.state === "withdrawn";
      state.hidden = block.state !== "withdrawn";
      disarm(withdraw);
      withdraw.classList.toggle("quiet", block.state !== "held");
      write(withdraw, block.state === "held" ? "Drop" : "Withdraw");
    }
    arrange(words, block.words.map((word) => this.#drawWord(word, block)));
    return element;
  }

  #newBlock({ id, utterance }) {
    const element = make("li"), words = make("div", "words");
    const send = button("send primary", "Send"), withdraw = button("withdraw");
    words.setAttribute("role", "group");
    send.addEventListener("click", (event) => {
      this.#send(this.#blocks.slice(0, this.#blocks.findIndex((block) => block.id === id) + 1), event);
    });
    onSecondTap(withdraw, () => this.#listener.ask({ type: "withdraw", utterance }));
    element.append(words, send, withdraw, make("span", "state", "Withdrawn"));
    return element;
  }

  #drawWord(word, block) {
    if (!this.#wordElements.has(word.id)) this.#wordElements.set(word.id, this.#newWord(word));
    const element = this.#wordElements.get(word.id);
    if (!element.matches("button")) return element;
    const text = word.is_replacement ? `[correction: ${word.text}]` : word.text || "deleted", traits = traitsOf(word);
    if (!element.textContent || (element.textContent !== text && !word.is_corrected)) this.#reading.watch(element);
    write(element, text);
    element.className = ["word", ...traits].join(" ");
    element.disabled = block.state === "withdrawn";
    element.setAttribute("aria-label", [text, ...traits.filter((each) => SPOKEN_TRAITS.includes(each))].join(", "));
    return element;
  }

  #newWord({ id, text }) {
    if (MARKS.includes(text)) return make("span", "mark", text);
    const element = button("word");
    element.setAttribute("aria-expanded", id === this.#chosen);
    element.addEventListener("click", () => {
      const block = this.#blocks.find((each) => each.words.some((word) => word.id === id));
      this.#listener.choose(block.words.find((word) => word.id === id), block);
    });
    return element;
  }

  /** Sends what is held in `blocks`, as far as the doctor had read when the tap began. */
  #send(blocks, event) {
    const time = event.detail ? this.#pressedAt : event.timeStamp;
    const held = blocks.filter((block) => block.state === "held");
    const words = held.flatMap((block) => block.words);
    const unread = words.find(({ id }) => {
      const element = this.#wordElements.get(id);
      return element.matches("button") && !this.#reading.wasRead(element, time);
    });
    // A finished sentence goes whole or not at all, since half can mean the opposite.
    const partly = held.find((block) => block.words.includes(unread))?.words;
    const firstKept = partly && SENTENCE_ENDS.includes(partly.at(-1).text) ? partly[0] : unread;
    const last = unread ? words[words.indexOf(firstKept) - 1] : words.at(-1);
    if (last && !this.#listener.ask({ type: "send", through_word: last.id })) return;
    if (!unread) return;
    this.#scrolling.reveal(this.#wordElements.get(unread.id));
    this.#listener.tell("held", "Words that you have not had time to see are still held. Read them, then send again.");
  }
}

function traitsOf({ text, confidence, is_vital, is_doubtful, is_corrected }) {
  if (!text) return ["deleted"];
  const shade = (confidence ?? 1) >= SURE ? "" : confidence >= LIKELY ? "likely" : "unsure";
  return [shade, is_vital && "vital", is_doubtful && "doubtful", is_corrected && "corrected"].filter(Boolean);
}

function button(className, text) {
  return Object.assign(make("button", className, text), { type: "button", tabIndex: -1 });
}
