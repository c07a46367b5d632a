// A number typed over a dose keeps the dose's unit.

const UNIT = /\d(%| \D+)$/;
// An ambiguous dose is written in words, as "one fifty milligram", where only its name tells a unit from a number.
const UNIT_NAMES = `(international\\s)?unit (milli|micro|kilo)?gram (milli)?lit(er|re) (milli|centi)?met(er|re)
  milli(mole|equivalent) (tea|table)spoon kilo pound ounce inche? degree calorie percent mc?g ml cc kg mm cm`;
const NAMED_UNIT = new RegExp(` (${UNIT_NAMES.split(/\s+/).join("|")})s?$`, "i");
const NUMBER_WORDS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
  point half quarter`.split(/\s+/);
const JOINING_WORDS = ["a", "and", "or", "to"];

const isNumeral = (word) => /\p{N}/u.test(word) || NUMBER_WORDS.includes(word);

function unitOf(dose) {
  const hasNumber = dose.toLowerCase().split(/[ -]/).some(isNumeral);
  return UNIT.exec(dose)?.[1] ?? (hasNumber && NAMED_UNIT.exec(dose)?.[0]);
}

/** What must follow `typed` in the place of `old`: " mg" for "40" over "14 mg", and "" if it is more than a number. */
export function missingUnit(old, typed) {
  const words = typed.toLowerCase().match(/[\p{L}%°]+|\p{N}+/gu) ?? [];
  const isNumber = words.some(isNumeral) && words.every((word) => isNumeral(word) || JOINING_WORDS.includes(word));
  return ((isNumber || !typed) && unitOf(old)) || "";
}
