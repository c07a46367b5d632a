"""Model-written patterns for doses, findings and choices, which interviews all but lack.

Without them, a model takes "use two puffs" for unfinished and "you have an infection" for a question.
"""

import re

import numpy as np

from models.language.classes import WordClass, read_list
from tools.lab.train.sentences import Sentence

# Each {part} is replaced by one of its choices, which may be empty, or by a word of that class.
PARTS = {
    "statement": "{reply}|{reply}, {order}|{lead} {order}|{lead} {order}|{condition}, {order}"
    "|{order} {condition}|{time}, {order}|{time}, {order}|{pause} {the} {medicine} {soon}"
    "|{verb} {what} {soon}|{report}|{finding}|{finding}|{never} {verb} {what} {how}"
    "|{never} {verb} more than {dose} {often}",
    "question": "{ask} {what} {how} {often}|{ask} {what}|is that {dose} or {dose}|{offer} {order}"
    "|{which} {symptom}|{which} {symptom}|{confirm} {illness}",
    "order": "{verb} {what} {how} {often} {until}|{verb} {what} {often}|{verb} {what}|{chore} {often} {until}"
    "|{change} {the} {medicine} to {dose}|{pause} {the} {medicine} {until}",
    "report": "{the} {medicine} {becomes} {dose} {often}|the dose {becomes} {dose}"
    "|your {chemical} {reads} {amount}",
    "finding": "{verdict} {illness}|{the} {method} {shows} {illness}|any of {things} {outlook}",
    "what": "{dose}|{dose} of {medicine}|{medicine} {dose}|{the} {medicine}|it",
    "dose": "{amount} {unit}",
    "illness": "{disease}|a {body} infection|an infection|a mild case of {disease}",
    "which": "which {body}|which one|which of {things}|which one of {things}|what part|who",
    "things": "these|them|the two|your {body}|the {unit}|your {symptom-noun}",
    "lead": "|||please|then|now|you can|you should|we will|let's|i want you to",
    "ask": "do you take|did you use|are you taking|have you been using|can you take|how often do you take",
    "offer": "shall we|shall i|could you|can we|did you",
    "confirm": "do you have|have you had|is it|was it|any history of",
    "verdict": "you have|you have got|you do not have|this is|it looks like|i think you have|there is no",
    "shows": "shows|showed no|rules out|points to",
    "outlook": "will do|can help|is fine|could cause it",
    "symptom": "is worse|feels {symptom-adjective}|bothers you more|aches the most|works best|came first",
    "reply": "no|no|yes|good morning|good afternoon|hello",
    "never": "do not|don't|never",
    "verb": "take|take|use|inject|give her|give him|apply|inhale|swallow|chew|add|start|try|keep taking",
    "chore": "do the exercises|do your stretches|have a snack|have the {method}|check your sugar"
    "|weigh yourself|ice the {body}|rest your {body}|wear the {equipment}",
    "change": "increase|reduce|lower|raise|cut|change",
    "pause": "stop|hold|skip|continue|finish|restart",
    "becomes": "is|is now|stays at|goes down to|will be",
    "reads": "is|was|is down to|is up to",
    "the": "the|your",
    "amount": "one|two|{number}|{number}|seventy five|two hundred|point five|one and a half",
    "unit": "milligrams|milligrams|micrograms|grams|milliliters|units|tablets|capsules|pills|puffs|drops",
    "how": "|||with water|with meals|by mouth|on an empty stomach|under the tongue|in each eye",
    "often": "||daily|once a day|twice a day|three times a day|every six hours|at night|at bedtime"
    "|each morning|before breakfast|once a week|as needed",
    "until": "|||for ten days|for two weeks|until {day}|on {day}|until i see you|from tomorrow|tonight",
    "soon": "today|now|tonight|tomorrow|this week|this evening|right away|for now",
    "time": "on {day}|on {day}|from {day}|after {day}|next week|in {amount} days|after {amount} weeks"
    "|with meals|at bedtime|in the morning|before lunch|after that|on the other days|at weekends",
    "day": "monday|tuesday|wednesday|thursday|friday|saturday|sunday",
    "condition": "if it hurts|when the pain starts|if you miss a dose|when you wake up|if you feel dizzy",
}
PART = re.compile(r"\{([\w-]+)\}")


def generated_sentences(count: int, rng: np.random.Generator) -> list[Sentence]:
    """Fills in `count` patterns at random. One sentence in four is a question."""
    choices = {name: text.split("|") for name, text in PARTS.items()}
    choices |= {each: [word.lower() for word in read_list(each)] for each in WordClass}

    def filled(name: str) -> str:
        return PART.sub(lambda part: filled(part[1]), choices[name][rng.integers(len(choices[name]))])

    kinds = (("question", "?") if n % 4 == 0 else ("statement", ".") for n in range(count))
    return [Sentence(filled(kind).split(), mark) for kind, mark in kinds]


def pattern_words() -> list[str]:
    return sorted(set(re.findall(r"[a-z']+", PART.sub("", " ".join(PARTS.values())))))
