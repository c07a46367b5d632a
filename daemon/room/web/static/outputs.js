// Draws what each of the patient's outputs shows.

import { byId, make, write } from "./dom.js";

/** `outputs` is undefined while the page is out of touch with the box. */
export function drawOutputs(outputs) {
  write(byId("patient-label"), outputs ? "The patient sees" : "What the patient sees is unknown");
  const drawn = make("div");
  if (outputs?.length === 0) drawn.append(make("p", "down", "Nothing: this room has no output for the patient."));
  for (const output of outputs ?? []) drawn.append(outputOf(output, outputs.length > 1));
  if (!drawn.isEqualNode(byId("outputs").firstChild)) byId("outputs").replaceChildren(drawn);
}

function outputOf({ name, works, rows, pinned }, isNamed) {
  if (!works) return make("p", "down", `Not working: ${name}. The patient may see no captions on it.`);
  const output = make("div", "output"), lines = make("div", "rows");
  lines.append(...rows.map(rowOf));
  output.append(make("h3", "", isNamed ? name : ""), make("p", "pinned", pinned.join("\n")), lines);
  return output;
}

function rowOf({ parts, is_notice }) {
  const row = make("p", is_notice ? "notice" : "");
  row.append(...parts.map(([text, isChanged]) => (isChanged ? make("mark", "", text) : text)));
  return row;
}
