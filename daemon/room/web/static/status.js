// Draws the room's status: the mode, the rate, the hold, the banner and the patient's picture.

import { byId, write } from "./dom.js";
import { drawOutputs } from "./outputs.js";

const NEWS_MS = 6000, NOTABLY_BEHIND_S = 3, RECENT_BLOCKS = 4;
const PACES = { BRISK: "Brisk", TOO_FAST: "Too fast" };
const SPEAKERS = { Doctor: "You are speaking", Patient: "The patient is speaking", Both: "Both are speaking" };
const AT_REST = {
  off: "Your words go straight to the patient.",
  doubtful: "A doubtful dose or drug will wait for you.",
  all: "Everything you say will wait for you.",
};

export class Status {
  #view = null;
  #isStale = false;
  #isCrowded = false;
  #news = null;
  #newsTimer;

  show(view) {
    if (this.#isStale) this.#news = null;
    this.#view = view;
    this.#isStale = false;
    this.#draw();
  }

  showStale(isCrowded) {
    this.#isStale = true;
    this.#isCrowded = isCrowded;
    this.#draw();
  }

  /** Shows a remark on one of the doctor's actions in the banner, for a few seconds. */
  tell(tone, text) {
    clearTimeout(this.#newsTimer);
    this.#news = text ? [tone, text] : null;
    if (text) this.#newsTimer = setTimeout(() => this.tell(), NEWS_MS);
    this.#draw();
  }

  forget() {
    this.#view = null;
    this.tell();
  }

  #draw() {
    const view = this.#isStale ? null : this.#view;
    const mode = view?.status.mode ?? (this.#isStale ? "Offline" : "Connecting");
    write(byId("mode"), (byId("mode").dataset.mode = mode));
    byId("workspace").classList.toggle("stale", this.#isStale);
    for (const button of document.querySelectorAll("[data-edits]")) button.setAttribute("aria-disabled", !view);
    for (const button of byId("hold").querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.dataset.hold === view?.log.hold);
    }
    byId("start-saving").hidden = this.#view?.status.saving !== "off";
    byId("stop-saving").hidden = this.#view?.status.saving !== "on";
    const [tone, message] = this.#banner();
    byId("banner").dataset.tone = tone;
    write(byId("message"), message);
    byId("send-all").hidden = !this.#view?.log.blocks.some(isHeld);
    drawPace(view);
    drawOutputs(view?.outputs);
  }

  #banner() {
    if (this.#isStale) {
      if (this.#isCrowded) return ["bad", "Too many pages are open. Close one, and this page will connect."];
      return ["bad", "No connection to the box. This page is out of date, and can send nothing. Trying again…"];
    }
    if (this.#news) return this.#news;
    if (!this.#view) return ["calm", ""];
    const { log, status, signal } = this.#view;
    if (status.mode === "Fault" || signal === "FAULT") return ["bad", status.message || "Captions have failed."];
    if (log.has_left_over) {
      return ["overdue", "Text is still held from before a long silence. If this is another patient, drop it."];
    }
    if (log.is_overdue) return ["overdue", "The patient is still waiting. Send or drop what is held."];
    const held = log.blocks.filter(isHeld);
    if (held.length) {
      const isBegun = held.some((block) => block.seen_start);
      const text = isBegun ? "Held, but the patient saw its start." : "Held: the patient has not seen this yet.";
      return ["held", `${text} ${status.message}`.trim()];
    }
    const warning = [status.message, doubtsOf(log.blocks)].filter(Boolean).join(" · ");
    if (warning) return ["warning", warning];
    return ["calm", status.mode === "Paused" ? "Captions are paused." : AT_REST[log.hold]];
  }
}

const isHeld = (block) => block.state === "held";

/** Lists recent doubtful words for the banner, since they may be out of sight or missed by a screen reader. */
function doubtsOf(blocks) {
  const words = blocks.slice(-RECENT_BLOCKS).flatMap((block) => (block.state === "shown" ? block.words : []));
  const doubts = words.filter((word) => word.is_doubtful).map((word) => `“${word.text}”`);
  return doubts.length ? `Please check ${doubts.join(", ")}` : "";
}

function drawPace(view) {
  const { words_a_minute: rate, reader_behind_s: behind, speaker } = view?.status ?? {};
  const advice = [PACES[view?.signal], behind >= NOTABLY_BEHIND_S ? `Reader ${behind} s behind` : SPEAKERS[speaker]];
  byId("pace").dataset.signal = view?.signal ?? "";
  write(byId("rate"), view ? `${rate ?? "–"} words a minute` : "");
  write(byId("advice"), advice.filter(Boolean).join(" · ") || "\u00a0");
}
