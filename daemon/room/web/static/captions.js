// Draws the blocks of words. Each keeps its element for life, so an update disturbs neither a tap nor the focus.

import { arrange, byId, disarm, make, makeButton, onSecondTap, write } from "./dom.js";
import { Reading } from "./reading.js";
import { Roving } from "./roving.js";
import { Scrolling } from "./scrolling.js";
import { MARKS, SENTENCE_ENDS, textOf } from "./words.js";

const SURE = 0.9, LIKELY = 0.7;
const QUOTED_WORDS = 4;
const LONG_NAME = /\p{L}{19}/u; // set smaller on a phone, so that it fits one line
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
  #press = null; // { time, seen }, from when the latest tap began
  #listener;

  /** `listener` has log(), choose(id of a word), ask(command, options) and tell(tone, text). */
  constructor(listener) {
    this.#listener = listener;
    addEventListener("pointerdown", (event) => (this.#press = this.#momentOf(event)), { capture: true });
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
    const word = this.#wordElements.get(id);
    word?.setAttribute("aria-expanded", true);
    if (word) this.#scrolling.reveal(word); // on a phone, the editor may have taken its place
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
    const [words, send, withdraw, restore, note] = element.children;
    const className = `block ${block.state}${block.is_typed ? " typed" : ""}`;
    if (element.className !== className) {
      element.className = className;
      words.setAttribute("aria-label", block.state);
      send.hidden = block.state !== "held";
      withdraw.hidden = block.state === "withdrawn";
      restore.hidden = block.state !== "withdrawn";
      disarm(withdraw);
      withdraw.classList.toggle("quiet", block.state !== "held");
      write(withdraw, block.state === "held" ? "Drop" : "Withdraw");
    }
    write(note, noteOf(block));
    arrange(words, block.words.map((word) => this.#drawWord(word, block)));
    return element;
  }

  #newBlock({ id, utterance }) {
    const element = make("li"), words = make("div", "words");
    const place = () => this.#blocks.findIndex((block) => block.id === id);
    const send = button("send primary", "Send", (event) => this.#send(this.#blocks.slice(0, place() + 1), event));
    const restore = button("restore", "Undo", () => this.#listener.ask({ type: "restore", utterance }));
    const withdraw = button("withdraw");
    let seen; // at the first tap
    const askToWithdraw = () => {
      const options = { seen, name: withdraw.textContent, words: startOf(this.#blocks[place()].words) };
      this.#listener.ask({ type: "withdraw", utterance }, options);
    };
    onSecondTap(withdraw, askToWithdraw, () => (seen = this.#listener.log().seen));
    words.setAttribute("role", "group");
    element.append(words, send, withdraw, restore, make("p", "note"));
    return element;
  }

  #drawWord(word, block) {
    if (!this.#wordElements.has(word.id)) this.#wordElements.set(word.id, this.#newWord(word));
    const element = this.#wordElements.get(word.id);
    if (!element.matches("button")) return element;
    const text = word.is_replacement ? `[correction: ${word.text}]` : word.text || "deleted", traits = traitsOf(word);
    if (element.textContent !== text) this.#reading.watch(element);
    write(element, text);
    element.className = ["word", ...traits].join(" ");
    element.disabled = block.state === "withdrawn";
    element.setAttribute("aria-label", [text, ...traits.filter((each) => SPOKEN_TRAITS.includes(each))].join(", "));
    return element;
  }

  #newWord({ id, text }) {
    if (MARKS.includes(text)) return make("span", "mark", text);
    const element = button("word", "", () => this.#listener.choose(id));
    element.setAttribute("aria-expanded", id === this.#chosen);
    return element;
  }

  #momentOf(event) {
    return { time: event.timeStamp, seen: this.#listener.log()?.seen };
  }

  /** Sends what is held in `blocks`, as far as the doctor had read when the tap began. */
  #send(blocks, event) {
    const { time, seen } = event.detail ? this.#press : this.#momentOf(event);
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
    if (last && !this.#listener.ask({ type: "send", through_word: last.id }, { seen, words: startOf(words) })) return;
    if (!unread) return;
    this.#scrolling.reveal(this.#wordElements.get(unread.id));
    this.#listener.tell("held", "Words that you have not had time to see are still held. Read, then send.");
  }
}

function traitsOf({ text, confidence, is_vital, is_doubtful, is_corrected }) {
  if (!text) return ["deleted"];
  const shade = (confidence ?? 1) >= SURE ? "" : confidence >= LIKELY ? "likely" : "unsure";
  const traits = { vital: is_vital, doubtful: is_doubtful, corrected: is_corrected, long: LONG_NAME.test(text) };
  return [shade, ...Object.keys(traits).filter((name) => traits[name])].filter(Boolean);
}

function noteOf({ state, seen_start }) {
  if (state === "withdrawn") return "Withdrawn";
  return state === "held" && seen_start ? `The patient saw “${seen_start}”` : "";
}

function startOf(words) {
  return textOf(words.slice(0, QUOTED_WORDS)) + (words.length > QUOTED_WORDS ? "…" : "");
}

function button(className, text, onClick) {
  return Object.assign(makeButton(className, text, onClick), { tabIndex: -1 });
}
