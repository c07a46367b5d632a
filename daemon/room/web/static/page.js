// Joins the parts of the doctor's page. What was said lives only in memory, and forget() ends all of it.

import { Captions } from "./captions.js";
import { byId, disarm, ignoreDoubleTaps, onSecondTap, onSubmit, wipe } from "./dom.js";
import { Doubts } from "./doubts.js";
import { Editor } from "./editor.js";
import { Link } from "./link.js";
import { Offers } from "./offers.js";
import { Pairing, post } from "./pairing.js";
import { Requests } from "./requests.js";
import { Status } from "./status.js";

ignoreDoubleTaps();
const status = new Status();
const link = new Link({ message: onMessage, stale, forget, unpaired });
const requests = new Requests(link);
const tell = (tone, text) => status.tell(tone, text);
const log = () => link.view?.log;
const captions = new Captions({ log, ask, tell, choose: (id) => editor.open(id) });
const editor = new Editor({ log, ask, tell, mark: (id) => captions.choose(id) });
const doubts = new Doubts((id) => editor.open(id));
const offers = new Offers(ask);
const pairing = new Pairing(() => link.start());

function ask(command, options) {
  status.tell();
  return requests.ask(command, options);
}

function onMessage(message) {
  switch (message.type) {
    case "view":
      requests.show(message);
      status.show(message);
      doubts.show(message.log.blocks);
      captions.show(message.log.blocks); // after the parts that take room from it
      return editor.refresh();
    case "offer":
      return offers.add(message);
    default:
      if (!requests.settle(message)) tell("bad", message.message);
  }
}

function stale(isCrowded) {
  requests.showStale();
  status.showStale(isCrowded);
}

function forget() {
  link.view = null;
  editor.close();
  for (const part of [requests, offers, doubts, captions, status]) part.forget();
  disarm(byId("start-saving"));
  wipe("line");
}

function unpaired() {
  const news = link.view ? "This device is no longer paired." : "";
  forget();
  pairing.open(news);
}

function retype(text) {
  editor.close();
  wipe("line", `${text} ${byId("line").value}`.trim());
  byId("line").focus();
  return true;
}

onSubmit(byId("say"), () => {
  const text = byId("line").value.trim();
  if (text && ask({ type: "say", text }, { words: text, reopen: () => retype(text) })) wipe("line");
});

for (const button of byId("hold").querySelectorAll("button")) {
  button.addEventListener("click", () => ask({ type: "hold", hold: button.dataset.hold }));
}

onSecondTap(byId("start-saving"), () => ask({ type: "transcript", is_on: true }));
byId("stop-saving").addEventListener("click", () => ask({ type: "transcript", is_on: false }));

onSecondTap(byId("unpair"), async () => {
  const { refusal } = await post("/unpair");
  if (refusal) return tell("bad", refusal);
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
