// Reads words and sentences out of the log's blocks.

export const SENTENCE_ENDS = [".", "?"], MARKS = [",", ...SENTENCE_ENDS];

/** Every word that is not withdrawn, in order, each with the id of its utterance. */
export function standingWords(blocks) {
  const standing = blocks.filter((block) => block.state !== "withdrawn");
  return standing.flatMap(({ words, utterance }) => words.map((word) => ({ ...word, utterance })));
}

export const sentenceOf = (word, words) => words.filter((each) => each.utterance === word.utterance);

export const indexOf = (word, words) => words.findIndex((each) => each.id === word.id);

export function textOf(words) {
  return words.map(({ text }) => (!text || MARKS.includes(text) ? text : ` ${text}`)).join("").trim();
}
