"""The sentences that a doctor reads to enrol. They depend only on the clinic's medicines."""

import random
import re
from itertools import cycle

from models.files import SHIPPED
from models.language.classes import Terms, WordClass

SENTENCES = SHIPPED / "enrolment.txt"
SLOT = re.compile(r"\{([^{}]+)\}")


def enrolment_script(terms: Terms) -> list[str]:
    """The clinic's medicines take the places of common ones, up to two thirds of them."""
    text = "\n".join(line for line in SENTENCES.read_text().splitlines() if not line.startswith("#"))
    medicines = (each for each in terms.values() if each.is_local and each.word_class is WordClass.MEDICINE)
    own = sorted({each.written for each in medicines if each.written.isalpha()})
    random.Random(0).shuffle(own)
    left, is_replaced = iter([*own, *own]), cycle([True, True, False])  # a short list is read twice
    return SLOT.sub(lambda usual: next(left, usual[1]) if next(is_replaced) else usual[1], text).splitlines()
