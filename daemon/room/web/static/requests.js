// The doctor's requests, and what became of each. Nothing is retried or kept for later.

import { arrange, byId, make, makeButton, write } from "./dom.js";

const DONE_MS = 4000;
const STAMP_S = 1; // a view's `at` is rounded down to this
const STATES = { pending: "Sending", done: "Done", failed: "Not done", unknown: "Not known" };
const NAMES = {
  replace: "Correction", dose: "Dose", say: "Typed line", send: "Send", withdraw: "Withdraw",
  restore: "Undo", hold: "Hold", transcript: "Transcript", learn: "New word",
};
const OFFLINE = "There is no connection, so nothing was sent.";
const NEVER_ARRIVED = "It did not reach the box in time, so nothing has changed.";
const AWAITED = "The connection was lost before the box answered.";
const UNRECORDED = "The box has no record of whether it was done. Check what the patient sees.";
const UNANSWERED = "The connection was lost, so the word may not be stored.";

export class Requests {
  #link;
  #requests = new Map(); // by id, oldest first

  constructor(link) {
    this.#link = link;
  }

  /**
   * Sends a command, and returns whether it left the page. `seen` is the state of the log that the doctor acted on.
   * `name` and `words` describe it. `reopen` brings back what was typed, and returns whether it could.
   */
  ask(command, { seen = this.#link.view?.log.seen, name = NAMES[command.type], words = "", reopen = null } = {}) {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-"), at = this.#link.view?.at;
    const isSent = this.#link.send({ id, command, seen, at });
    const request = { id, at, since: this.#link.view?.answers.since, name, isLearning: command.type === "learn", element: make("li") };
    // Offline, the editor stays open, so there is nothing to reopen.
    request.draft = { command, seen, words, reopen: isSent ? reopen : null };
    if (!isSent) this.#remove((old) => old.reason === OFFLINE && old.name === name && old.draft?.words === words);
    this.#requests.set(id, request);
    if (isSent) this.#set(request, "pending", "", { isAwaited: true });
    else this.#set(request, "failed", OFFLINE);
    return isSent;
  }

  /** Settles each request that the view answers, or that is now too old for the box to take. */
  show({ at, answers }) {
    for (const request of this.#awaited().filter((each) => !each.isLearning)) {
      const answer = answers.to[request.id];
      if (answer?.refusal) this.#set(request, "failed", answer.refusal, { mayInsist: answer.may_insist });
      else if (answer) this.#set(request, "done");
      else if (at < request.at) this.#set(request, "unknown", UNRECORDED); // a reboot has reset the box's clock
      else if (at <= request.at + answers.life_s + STAMP_S) continue;
      else if (answers.since === request.since) this.#set(request, "failed", NEVER_ARRIVED);
      else this.#set(request, "unknown", UNRECORDED); // the box has forgotten some answers, or has rebooted
    }
  }

  /** Takes the answer to a request that never reached the room, and returns whether it is one of this page's. */
  settle({ type, id, message }) {
    const request = this.#requests.get(id);
    if (request) this.#set(request, type === "done" ? "done" : "failed", message);
    return Boolean(request);
  }

  showStale() {
    for (const request of this.#awaited().filter((each) => each.state === "pending")) {
      if (request.isLearning) this.#set(request, "unknown", UNANSWERED); // no view will answer it
      else this.#set(request, "unknown", AWAITED, { isAwaited: true });
    }
  }

  /** Forgets the words of every request. What is pending or has failed stays announced. */
  forget() {
    this.#remove((request) => request.state === "done");
    for (const request of this.#requests.values()) {
      request.draft = null;
      this.#draw(request);
    }
  }

  #awaited() {
    return [...this.#requests.values()].filter((request) => request.isAwaited);
  }

  #set(request, state, reason = "", { isAwaited = false, mayInsist = false } = {}) {
    Object.assign(request, { state, reason, isAwaited, mayInsist });
    if (state === "done") setTimeout(() => this.#remove((each) => each === request), DONE_MS);
    this.#draw(request);
    this.#arrange();
    byId("outcomes").scrollTop = 0;
  }

  #remove(isOver) {
    for (const request of this.#requests.values()) if (isOver(request)) this.#requests.delete(request.id);
    this.#arrange();
  }

  /** Lists what went wrong first, and the newest first. */
  #arrange() {
    const all = [...this.#requests.values()].reverse(), isWell = ({ state }) => ["pending", "done"].includes(state);
    const ordered = [...all.filter((each) => !isWell(each)), ...all.filter(isWell)];
    arrange(byId("outcomes"), ordered.map((request) => request.element));
    const troubles = all.filter((each) => !isWell(each)).length;
    write(byId("troubles"), troubles > 1 ? `${troubles} requests need your attention` : "");
  }

  #draw(request) {
    const { element, state, name, reason, draft } = request, text = make("p");
    text.append(make("b", "", `${STATES[state]}: `), name, draft?.words ? ` “${draft.words}”` : "", reason && `. ${reason}`);
    element.className = reason ? `${state} explained` : state;
    element.replaceChildren(text);
    if (!request.isAwaited && state !== "done") element.appendChild(make("div", "row")).append(...this.#buttons(request));
  }

  #buttons(request) {
    const { name, draft, mayInsist } = request;
    const ending = (label, act) => makeButton("", label, () => act() && this.#remove((each) => each === request));
    return [
      draft?.reopen && ending("Edit again", draft.reopen),
      draft && mayInsist && ending("Send anyway", () => this.ask({ ...draft.command, insists: true }, { ...draft, name })),
      ending("Dismiss", () => true),
    ].filter(Boolean);
  }
}
