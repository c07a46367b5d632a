// Corrects a word, a dose or a passage. It keeps the words as they were when it opened, so that no choice moves.

import { byId, make, makeButton, onSubmit, wipe, write } from "./dom.js";
import { MARKS, indexOf, sentenceOf, standingWords, textOf } from "./words.js";

const CONTEXT_WORDS = 2;
const DOSE_PARTS = ["count", "amount", "unit"];
const GONE = "Those words can no longer be changed. Type a line instead.";

export class Editor {
  #listener;
  #seen = null;
  #word = null;
  #passage = null; // the words in the text field, if the whole sentence is open

  /** `listener` has log(), ask(command, options), tell(tone, text) and mark(id of a word, or null). */
  constructor(listener) {
    this.#listener = listener;
    const onClick = (id, act) => byId(id).addEventListener("click", act);
    onClick("close", () => this.close());
    onClick("confirm", () => this.#replace(this.#word.phrase_start, this.#word.phrase));
    onClick("delete", () => this.#replace(this.#word.dose ? this.#word.phrase_start : this.#word.id, ""));
    onClick("whole", () => this.#openSentence());
    onClick("before", () => this.#extend(this.#neighbours().before, []));
    onClick("after", () => this.#extend([], this.#neighbours().after));
    onSubmit(byId("retype"), () => this.#submitWord());
    onSubmit(byId("dose"), () => this.#submitDose());
    onSubmit(byId("rewrite"), () => this.#submitPassage());
    byId("dose").addEventListener("focusin", ({ target }) => target.select?.());
    addEventListener("keydown", (event) => this.#word && this.#press(event));
  }

  /** Opens a word as it now stands, with any `typed` texts in the fields that they name. Returns whether it could. */
  open(id, typed = {}) {
    const words = this.#words(), word = words.find((each) => each.id === id);
    if (!word) return this.#sayGone();
    if (id === this.#word?.id && !this.#passage) typed = { ...this.#typed(), ...typed };
    this.#begin(word, null, { ...word.dose, ...typed });
    const sentence = sentenceOf(word, words);
    const phrase = sentence.filter((each) => (word.dose ? each.phrase_start === word.phrase_start : each === word));
    const start = sentence.indexOf(phrase[0]), stop = sentence.indexOf(phrase.at(-1)) + 1;
    const after = sentence.slice(stop, stop + CONTEXT_WORDS);
    byId("phrase").append(
      `${textOf(sentence.slice(Math.max(0, start - CONTEXT_WORDS), start))} `.replace(/^[,.?] /, ""),
      make("b", "", textOf(phrase) || "(deleted)"),
      (MARKS.includes(after[0]?.text) ? "" : " ") + textOf(after),
    );
    byId("choices").append(...word.choices.map((text) => makeButton("", text, () => this.#replace(word.phrase_start, text))));
    byId("tools").focus({ preventScroll: true }); // not a field, whose keyboard would hide the choices
    return true;
  }

  close() {
    this.#begin(null, null, {});
  }

  /** Offers only the neighbouring sentences that there now are. */
  refresh() {
    if (!this.#passage) return;
    for (const [id, words] of Object.entries(this.#neighbours())) byId(id).disabled = !words.length;
  }

  #words() {
    return standingWords(this.#listener.log()?.blocks ?? []);
  }

  #begin(word, passage, texts) {
    [this.#word, this.#passage, this.#seen] = [word, passage, this.#listener.log()?.seen];
    for (const id of ["replacement", "passage", ...DOSE_PARTS]) wipe(id, texts[id]);
    for (const id of ["phrase", "choices", "current"]) byId(id).replaceChildren();
    byId("editor").hidden = !word;
    byId("rewrite").hidden = !passage;
    byId("choices").hidden = byId("actions").hidden = Boolean(passage);
    byId("dose").hidden = Boolean(passage) || !word?.dose;
    byId("retype").hidden = Boolean(passage || word?.dose);
    byId("confirm").hidden = byId("delete").hidden = !word?.text;
    byId("tools").setAttribute("aria-label", word ? `Correct ${word.text}` : "Correction");
    this.#listener.mark(word?.id ?? null);
    this.refresh();
  }

  #sayGone() {
    this.#listener.tell("bad", GONE);
    return false;
  }

  #ask(command, words, reopen) {
    if (this.#listener.ask(command, { seen: this.#seen, words, reopen })) this.close();
  }

  #press(event) {
    const { key, target, ctrlKey, metaKey, isComposing } = event;
    if (key === "Escape") this.close();
    else if (key === "Enter" && target.id === "passage" && !isComposing) {
      event.preventDefault();
      this.#submitPassage();
    } else if (target === byId("tools") && /^\S$/u.test(key) && !ctrlKey && !metaKey) {
      byId(this.#passage ? "passage" : this.#word.dose ? "amount" : "replacement").focus();
    }
  }

  // A word or a dose

  /** The fields that the doctor has changed. The others must follow the words, should those change. */
  #typed() {
    const fields = ["replacement", ...DOSE_PARTS].map((id) => [id, byId(id).value]);
    return Object.fromEntries(fields.filter(([id, text]) => text !== (this.#word.dose?.[id] ?? "")));
  }

  #askOfWord(command, words) {
    const { id } = this.#word, typed = this.#typed();
    this.#ask(command, words, () => this.open(id, typed));
  }

  #replace(word, text) {
    this.#askOfWord({ type: "replace", word, text }, text || `delete ${this.#word.phrase}`);
  }

  #submitWord() {
    const text = byId("replacement").value.trim();
    if (text) this.#replace(this.#word.id, text);
    else byId("replacement").focus();
  }

  #submitDose() {
    const [count, amount, unit] = DOSE_PARTS.map((id) => byId(id).value.trim());
    const words = `${count && `${count} × `}${amount} ${unit}`.trim();
    this.#askOfWord({ type: "dose", word: this.#word.phrase_start, count, amount, unit }, words);
  }

  // A passage of one or more sentences

  #openSentence() {
    const words = this.#words(), word = words[indexOf(this.#word, words)];
    if (word) this.#openPassage(word, sentenceOf(word, words));
    else this.#sayGone();
  }

  #openPassage(word, passage, typed = textOf(passage)) {
    this.#begin(word, passage, { passage: typed });
    write(byId("phrase"), "Edit it like any text");
    const caret = textOf(passage.slice(0, indexOf(word, passage) + 1)).length;
    byId("passage").focus();
    byId("passage").setSelectionRange(caret, caret);
  }

  /** Opens what now stands in the place of `old`, and shows it beside what was typed. */
  #reopenPassage(old, typed) {
    const words = this.#words(), ids = new Set(old.map((word) => word.id));
    const utterances = new Set(words.filter((word) => ids.has(word.id)).map((word) => word.utterance));
    const isPart = (word) => utterances.has(word.utterance);
    if (!utterances.size) return this.#sayGone();
    const passage = words.slice(words.findIndex(isPart), words.findLastIndex(isPart) + 1);
    this.#openPassage(passage[0], passage, typed);
    write(byId("current"), `It now reads: ${textOf(passage)}`);
    return true;
  }

  /** The words from the passage to the far end of the next sentence, on each side. None is skipped. */
  #neighbours() {
    const words = this.#words(), first = indexOf(this.#passage[0], words), last = indexOf(this.#passage.at(-1), words);
    if (first < 0 || last < 0) return { before: [], after: [] };
    const earlier = words.slice(0, first), later = words.slice(last + 1);
    return { before: sentenceOf(earlier.at(-1), earlier), after: sentenceOf(later[0], later) };
  }

  #extend(before, after) {
    const field = byId("passage");
    this.#passage = [...before, ...this.#passage, ...after];
    field.value = [textOf(before), field.value.trim(), textOf(after)].filter(Boolean).join(" ");
    this.refresh();
  }

  #submitPassage() {
    const passage = this.#passage, text = byId("passage").value.trim();
    const command = { type: "replace", word: passage[0].id, through: passage.at(-1).id, text };
    this.#ask(command, text, () => this.#reopenPassage(passage, text));
  }
}
