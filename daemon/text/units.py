"""Lists of what a number measures or counts: units, dose forms and durations."""

from daemon.text.word_lists import word_set


def _with_plurals(nouns: str) -> frozenset[str]:
    return frozenset(noun + ending for noun in nouns.split() for ending in ("", "s"))


DOSE_UNITS = _with_plurals(
    "milligram mg microgram mcg gram unit milliliter millilitre ml cc teaspoon tablespoon "
    "millimole milliequivalent"
)
CLOCK_UNITS = {
    **dict.fromkeys(("a m", "am"), "AM"),
    **dict.fromkeys(("p m", "pm"), "PM"),
    **dict.fromkeys(("o clock", "o'clock"), "o'clock"),
}


UNITS = (
    DOSE_UNITS
    | _with_plurals(
        "kilogram kilo liter litre millimeter millimetre centimeter centimetre meter metre degree pound "
        "ounce calorie"
    )
    | word_set("kg mm cm inch inches percent")
)
DOSE_FORMS = _with_plurals(
    "tablet tab pill capsule caplet puff drop spray dose injection shot sachet packet vial pen syringe "
    "lozenge scoop inhalation strength bottle tube bag"
) | word_set("patch patches suppository suppositories")
DURATIONS = _with_plurals("second minute hour day night week month year")
COUNTED = DOSE_FORMS | DURATIONS | {"times"}
