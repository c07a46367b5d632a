// Joins the parts of the doctor's page. What was said lives only in memory, and forget() ends all of it.

import { Captions } from "./captions.js";
import { byId, disarm, onSecondTap, onSubmit, wipe } from "./dom.js";
import { Editor } from "./editor.js";
import { Link } from "./link.js";
import { Pairing, post } from "./pairing.js";
import { Status } from "./status.js";

const status = new Status();
const link = new Link({ message: onMessage, asking: () => status.tell(), stale: () => status.showStale(), forget, unpaired });
const ask = link.ask.bind(link);
const captions = new Captions({
  ask,
  choose: (word, block) => editor.open(word, block, link.seen),
  tell: (tone, text) => status.tell(tone, text),
});
const editor = new Editor({ ask, mark: (id) => captions.choose(id) });
const pairing = new Pairing(() => link.start());

function onMessage(message) {
  switch (message.type) {
    case "view":
      if (link.seen && message.log.seen.visit !== link.seen.visit) forget();
      link.seen = message.log.seen;
      captions.show(message.log.blocks);
      return status.show(message);
    case "offer":
      return editor.offer(message.text);
    case "done":
      return status.tell("good", message.message);
    case "refused":
      return status.tell("bad", message.message);
  }
}

function forget() {
  link.forget();
  editor.forget();
  captions.forget();
  status.forget();
  disarm(byId("start-saving"));
  wipe("line");
}

function unpaired() {
  const news = link.seen === null ? "" : "This device is no longer paired.";
  forget();
  pairing.open(news);
}

onSubmit(byId("say"), () => {
  const text = byId("line").value.trim();
  if (text && ask({ type: "say", text }, () => (byId("line").value ||= text))) wipe("line");
});

for (const button of byId("hold").querySelectorAll("button")) {
  button.addEventListener("click", () => ask({ type: "hold", hold: button.dataset.hold }));
}

onSecondTap(byId("start-saving"), () => ask({ type: "transcript", is_on: true }));
byId("stop-saving").addEventListener("click", () => ask({ type: "transcript", is_on: false }));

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
