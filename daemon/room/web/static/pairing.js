// The pairing screen, which is all that an unpaired browser sees.

import { byId, onSubmit, wipe, write } from "./dom.js";

const PATIENCE_MS = 10000;

/** Posts JSON, and returns why the box refused, or "" if it did not. */
export async function post(path, body = {}) {
  const answer = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => null);
  if (!answer) return "The box does not answer. Check this device’s network, and try again.";
  if (answer.ok) return "";
  return (await answer.json().catch(() => null))?.error ?? `The box refused (error ${answer.status}).`;
}

export class Pairing {
  constructor(onPaired) {
    byId("ask-code").addEventListener("click", async () => {
      const refusal = await post("/code");
      tell(refusal, "Type the code that is now on the room’s display.");
      if (!refusal) byId("code").focus();
    });
    onSubmit(byId("pair"), async () => {
      tell("");
      const code = byId("code").value.replace(/\s/g, "");
      const refusal = await post("/pair", { code, name: byId("device").value.trim() });
      tell(refusal);
      if (refusal) return byId("code").select();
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

function tell(refusal, otherwise = "") {
  byId("pairing-news").dataset.tone = refusal ? "bad" : "calm";
  write(byId("pairing-news"), refusal || otherwise);
}
