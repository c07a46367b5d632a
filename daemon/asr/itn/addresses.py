"""Web and e-mail addresses: "heart dot org slash diet" is heart.org/diet."""

from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.spelling import FUNCTION_WORDS, is_letter
from daemon.asr.itn.telephones import digits_at
from daemon.text.numbers import COUNTING
from daemon.text.word_lists import word_set

DOMAINS = word_set("com org net gov edu info io us uk ca au nz ie eu")
SIGNS = {"dot": ".", "dash": "-", "hyphen": "-", "underscore": "_"}
MAIL_CUES = word_set("email mail e-mail")
WEB_CUES = MAIL_CUES | word_set("website site portal online address link web")
MOST_WORDS = 3  # between two signs, not counting letters
NOT_IN_ADDRESS = FUNCTION_WORDS - {"my", "a", "i"}


def address(speech: Speech) -> Written | None:
    if not _may_start(speech) or (host := _host(speech)) is None:
        return None
    text, length = host.text, host.length
    while (slash := _slash_length(speech, length)) and (step := _path_step(speech, length + slash)):
        text, length = f"{text}/{step.text}", length + slash + step.length
    return Written(text, length)


def _may_start(speech: Speech) -> bool:
    """Whether an address may start here. Ordinary words do not wait for a "dot", so ".org" may be alone."""
    word = speech.word(0)
    if word in COUNTING or (word in FUNCTION_WORDS and word != "my"):
        return False
    if word == "dot":
        return speech.previous not in FUNCTION_WORDS
    return _is_cued(speech) or is_letter(word) or speech.peek(1 + (word == "my")) == "dot"


def _is_cued(speech: Speech) -> bool:
    if speech.previous == "visit" or speech.before[-2:] in (["go", "to"], ["on", "to"], ["log", "into"]):
        return speech.back(2) not in ("the", "your", "next", "last", "this", "a")
    return speech.previous in {"is", "at", "to", *MAIL_CUES} and speech.has_mentioned(WEB_CUES, 6)


def _host(speech: Speech) -> Written | None:
    """The address up to its last domain, with any user name."""
    text, at, words, found = "", 0, 0, None
    most_words = MOST_WORDS if _is_cued(speech) else 2 * (not is_letter(speech.word(0)))
    while word := speech.word(at):
        is_at = word == "at" and "@" not in text and speech.has_mentioned(MAIL_CUES | {"address"})
        if word in SIGNS or is_at:
            part, words, most_words = Written(SIGNS.get(word, "@"), 1), 0, MOST_WORDS
        elif found and found.length == at:
            break
        else:
            part, words = _part_at(speech, at), words + (not is_letter(word))
            is_domain = text.endswith(".") and word in DOMAINS
            if words > most_words or (word in NOT_IN_ADDRESS and not is_domain):
                break
        text, at = text + part.text, at + part.length
        if "." in text and text.rpartition(".")[2] in DOMAINS:
            found = Written(text, at)
    return found


def _part_at(speech: Speech, at: int) -> Written:
    word = speech.word(at)
    return (digits_at(speech, at) if word in COUNTING else None) or Written(word, 1)


def _slash_length(speech: Speech, at: int) -> int:
    return 2 if speech.says(at, "forward slash") else int(speech.word(at) == "slash")


def _path_step(speech: Speech, start: int) -> Written | None:
    """One word, or letters, or several of these with dashes between them."""
    text, at = "", start
    while word := speech.word(at):
        part = _part_at(speech, at)
        text, at = text + part.text, at + part.length
        if speech.word(at) in ("dash", "hyphen"):
            text, at = text + "-", at + 1
        elif not ((is_letter(word) and is_letter(speech.word(at))) or word == "my"):
            break
    return Written(text, at - start) if text else None
