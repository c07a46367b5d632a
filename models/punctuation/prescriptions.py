"""Made-up sentences about doses, which interviews all but lack.

Without them, a model takes "use two puffs" for unfinished and "do the exercises daily" for a question.
"""

import re

import numpy as np

from models.punctuation.text import Sentence

# Each {part} is replaced by one of its choices, which may be empty.
PARTS = {
    "statement": "{lead} {order}|{lead} {order}|{lead} {order}|{condition} {order}|{order} {condition}|{report}"
    "|{lead} {report}|{never} {verb} {what} {how}|{never} {verb} more than {dose} {often}",
    "question": "{ask} {what} {how} {often}|{ask} {what}|was it {dose}|is that {dose} or {dose}",
    "order": "{verb} {what} {how} {often} {until}|{verb} {what} {often}|{verb} {what}|{chore} {often} {until}"
    "|{change} {the} {drug} to {dose}|{pause} {the} {drug} {until}",
    "report": "{the} {drug} {becomes} {dose} {often}|the dose {becomes} {dose}|your {reading} {reads} {number}",
    "what": "{dose}|{dose} of {drug}|{drug} {dose}|{the} {drug}|it",
    "dose": "{number} {unit}",
    "lead": "|||please|then|now|you can|you should|we will|let's|i want you to",
    "ask": "do you take|did you use|are you taking|have you been using|can you take|how often do you take",
    "never": "do not|don't|never",
    "verb": "take|take|use|inject|give her|give him|apply|inhale|swallow|chew|add|start|try|keep taking",
    "chore": "do the exercises|do your stretches|have a snack|check your sugar|weigh yourself|ice the knee",
    "change": "increase|reduce|lower|raise|cut|change",
    "pause": "stop|hold|skip|continue|finish|restart",
    "becomes": "is|is now|stays at|goes down to|will be",
    "reading": "sugar|cholesterol|weight|pulse|potassium|temperature",
    "reads": "is|was|is down to|is up to",
    "the": "the|your",
    "number": "one|two|three|five|eight|ten|twelve|twenty|seventy five|two hundred|point five|one and a half",
    "unit": "milligrams|milligrams|micrograms|grams|milliliters|units|tablets|capsules|pills|puffs|drops",
    "how": "|||with water|with meals|by mouth|on an empty stomach|under the tongue|in each eye",
    "often": "||daily|once a day|twice a day|three times a day|every six hours|at night|at bedtime|each morning"
    "|before breakfast|once a week|as needed",
    "until": "|||for ten days|for two weeks|until monday|until friday|until i see you|from tomorrow|tonight",
    "condition": "if it hurts|when the pain starts|if you miss a dose|when you wake up|if you feel dizzy",
}
PART = re.compile(r"\{(\w+)\}")


def prescriptions(count: int, drugs: list[str], rng: np.random.Generator) -> list[Sentence]:
    """One in five is a question."""
    choices = {name: text.split("|") for name, text in PARTS.items()} | {"drug": drugs}

    def filled(name: str) -> str:
        return PART.sub(lambda part: filled(part[1]), choices[name][rng.integers(len(choices[name]))])

    kinds = (("question", "?") if n % 5 == 0 else ("statement", ".") for n in range(count))
    return [Sentence(filled(kind).split(), mark) for kind, mark in kinds]


def prescription_words() -> list[str]:
    return sorted(set(re.findall(r"[a-z']+", PART.sub("", " ".join(PARTS.values())))))
