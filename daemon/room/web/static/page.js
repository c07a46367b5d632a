// Joins the parts of the doctor's page. What was said lives only in memory, and forget() ends all of it.

import { Captions } from "./captions.js";
import { byId, disarm, onSecondTap, onSubmit, wipe } from "./dom.js";
import { Editor } from "./editor.js";
import { Link } from "./link.js";
import { Pairing, post } from "./pairing.js";
import { Status } from "./status.js";

let visit = null;
let giveBack = null; // restores what was typed for the latest edit, should the box refuse it

const status = new Status();
const captions = new Captions({
  ask,
  choose: (word, block) => editor.open(word, block),
  tell: (tone, text) => status.tell(tone, text),
});
const editor = new Editor({ ask, mark: (id) => captions.choose(id) });
const link = new Link({ message: hear, stale: () => status.showStale(), forget, unpaired });
const pairing = new Pairing(() => link.start());

function hear(message) {
  switch (message.type) {
    case "view":
      if (visit !== null && message.desk.visit !== visit) forget();
      visit = message.desk.visit;
      captions.show(message.desk.blocks);
      return status.show(message);
    case "offer":
      return editor.offer(message.text);
    case "done":
      return status.tell("good", message.message);
    case "refused":
      giveBack?.();
      return status.tell("bad", message.message);
  }
}

/** Whether the edit went to the box. */
function ask(message, onRefusal = null) {
  giveBack = onRefusal;
  status.tell();
  return link.send(message);
}

function forget() {
  visit = giveBack = null;
  editor.forget();
  captions.forget();
  status.forget();
  disarm(byId("start-saving"));
  wipe("line");
}

function unpaired() {
  const news = visit === null ? "" : "This device is no longer paired.";
  forget();
  pairing.open(news);
}

onSubmit(byId("say"), () => {
  const text = byId("line").value.trim();
  if (text && ask({ type: "say", visit, text }, () => (byId("line").value ||= text))) wipe("line");
});

for (const button of byId("hold").querySelectorAll("button")) {
  button.addEventListener("click", () => ask({ type: "hold", hold: button.dataset.hold }));
}

onSecondTap(byId("start-saving"), () => ask({ type: "transcript", visit, on: true }));
byId("stop-saving").addEventListener("click", () => ask({ type: "transcript", visit, on: false }));

onSecondTap(byId("unpair"), async () => {
  const refusal = await post("/unpair");
  if (refusal) return status.tell("bad", refusal);
  link.stop();
  unpaired();
});

// The browser may keep the page as it stands, for its Back button.
addEventListener("pagehide", () => {
  link.stop();
  forget();
});
addEventListener("pageshow", ({ persisted }) => persisted && link.start());
link.start();
