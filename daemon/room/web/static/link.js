// The connection to the box. It reconnects by itself, and never keeps an edit for later.

const SILENT_MS = 5000, FORGET_MS = 30000, RETRY_MS = 1000, CHECK_MS = 250;
const REVOKED = 4401;

export class Link {
  #listener;
  #socket = null;
  #attempt = null; // an AbortController, from the start of a connection to its end
  #triedAt = now();
  #receivedAt = null; // null when there is nothing left to forget
  #watch;
  #isLive = false;
  view = null; // the latest, until it is forgotten

  /** `listener` has message(message), stale(isCrowded), forget() and unpaired(). */
  constructor(listener) {
    this.#listener = listener;
    document.addEventListener("visibilitychange", () => this.#watch && this.#check());
  }

  start() {
    this.stop();
    this.#watch = setInterval(() => this.#check(), CHECK_MS);
    this.#connect();
  }

  stop() {
    clearInterval(this.#watch);
    this.#watch = undefined;
    this.#drop();
  }

  /** Returns whether the request left the page. */
  send(request) {
    if (this.#watch) this.#check();
    if (!this.#isLive || this.#socket.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(request));
    return true;
  }

  async #connect() {
    const { signal } = (this.#attempt = new AbortController());
    this.#triedAt = now();
    // A refused WebSocket does not say why, so ask first.
    const answer = await fetch("/paired", { signal, cache: "no-store" }).catch(() => null);
    if (signal.aborted) return;
    if (answer?.status === 401) return this.#unpaired();
    if (!answer?.ok) return this.#lose();
    if (answer.headers.get("X-Pages-Free") === "0") return this.#lose(true);
    this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/live`);
    this.#socket.addEventListener("message", ({ data }) => this.#receive(JSON.parse(data)), { signal });
    this.#socket.addEventListener("close", ({ code }) => (code === REVOKED ? this.#unpaired() : this.#lose()), { signal });
  }

  #receive(message) {
    this.#receivedAt = this.#triedAt = now();
    if (message.type === "view") {
      if (this.view && message.log.seen.visit !== this.view.log.seen.visit) this.#listener.forget();
      this.view = message;
      this.#isLive = true;
    }
    this.#listener.message(message);
  }

  #check() {
    if (this.#receivedAt && since(this.#receivedAt) > FORGET_MS) {
      this.#receivedAt = null;
      this.#listener.forget();
    }
    if (this.#attempt && since(this.#triedAt) > SILENT_MS) this.#lose();
    else if (!this.#attempt && since(this.#triedAt) > RETRY_MS) this.#connect();
  }

  #drop() {
    this.#attempt?.abort();
    this.#socket?.close();
    this.#attempt = this.#socket = null;
    this.#isLive = false;
  }

  #lose(isCrowded = false) {
    this.#drop();
    this.#listener.stale(isCrowded);
  }

  #unpaired() {
    this.stop();
    this.#listener.unpaired();
  }
}

// One clock stops while a tablet sleeps, and the other can be set back.
const now = () => ({ steady: performance.now(), wall: Date.now() });
const since = ({ steady, wall }) => Math.max(performance.now() - steady, Date.now() - wall);
