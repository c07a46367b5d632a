// The pairing screen, which is all that an unpaired browser sees.

import { byId, onSubmit, wipe, write } from "./dom.js";

const PATIENCE_MS = 10000;

/** Posts JSON, and returns the answer's `headers`, or the `refusal` that says why there are none. */
export async function post(path, body = {}) {
  const answer = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => null);
  if (!answer) return { refusal: "The box does not answer. Check this device’s network, and try again." };
  if (answer.ok) return { headers: answer.headers };
  return { refusal: (await answer.json().catch(() => null))?.error ?? `The box refused (error ${answer.status}).` };
}

export class Pairing {
  #expiry;

  constructor(onPaired) {
    byId("ask-code").addEventListener("click", async () => {
      const { refusal, headers } = await post("/code");
      clearTimeout(this.#expiry);
      tell(refusal, "Type the code that is now on the room’s display.");
      if (refusal) return;
      byId("code").focus();
      this.#expiry = setTimeout(expire, 1000 * headers.get("X-Code-Seconds"));
    });
    onSubmit(byId("pair"), async () => {
      tell("");
      const code = byId("code").value.replace(/\s/g, "");
      const { refusal } = await post("/pair", { code, name: byId("device").value.trim() });
      tell(refusal);
      if (refusal) return byId("code").select();
      clearTimeout(this.#expiry);
      wipe("code");
      this.#show(false);
      onPaired();
    });
  }

  open(news) {
    this.#show(true);
    tell("", news);
  }

  #show(isShown) {
    byId("pairing").hidden = !isShown;
    byId("workspace").hidden = isShown;
  }
}

function expire() {
  wipe("code");
  tell("That code has expired. Ask for a new one.");
}

function tell(refusal, otherwise = "") {
  byId("pairing-news").dataset.tone = refusal ? "bad" : "calm";
  write(byId("pairing-news"), refusal || otherwise);
}
