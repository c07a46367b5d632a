// A number typed over a dose keeps the dose's unit.

const UNIT = /\d(%| \D+)$/;
const NUMBER_WORDS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
  point half quarter`.split(/\s+/);
const JOINING_WORDS = ["a", "and", "or", "to"];

const isNumeral = (word) => /\p{N}/u.test(word) || NUMBER_WORDS.includes(word);

/** What must follow `typed` in the place of `old`: " mg" for "40" over "14 mg", and "" if it is more than a number. */
export function missingUnit(old, typed) {
  const words = typed.toLowerCase().match(/[\p{L}%°]+|\p{N}+/gu) ?? [];
  const isNumber = words.some(isNumeral) && words.every((word) => isNumeral(word) || JOINING_WORDS.includes(word));
  return ((isNumber || !typed) && UNIT.exec(old)?.[1]) || "";
}
