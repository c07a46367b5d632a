"""The time of day, and how 2:30 is told from 230."""

from daemon.asr.itn.dates import MONTHS, WEEKDAYS
from daemon.asr.itn.drugs import follows_drug, is_drug
from daemon.asr.itn.rule_context import Speech
from daemon.text.numbers import Run, cardinal, pair
from daemon.text.word_lists import word_set

ONLY_BEFORE_TIME = word_set("at by until till before after")
BEFORE_TIME = ONLY_BEFORE_TIME | word_set("around about for from between is it's")
APPOINTMENT_CUES = word_set("appointment meet arrive booked scheduled open opens close closes")
DAY_CUES = (MONTHS - {"may"}) | WEEKDAYS | word_set("come see tomorrow tonight bed wake woke")
READING_CUES = word_set(
    "pressure pressures bp systolic sugar sugars glucose cholesterol ldl triglycerides sodium platelets "
    "pulse rate weight weigh weighs weighed fever temperature count level levels reading readings dose"
)
THRESHOLDS = word_set("over above under below")
BEFORE_LEVEL = word_set("was were are stay stays stayed remain remains")
ADJUSTING = word_set("increase increased raise raised lower lowered reduce reduced decrease cut rose fell")
KEEPING = word_set("keep keeping leave hold")
MOVING_IN_TIME = DAY_CUES | APPOINTMENT_CUES | word_set("move shift time earlier later infusion alarm")
USUAL_MINUTES = (5, 15, 30, 45)


def clock(run: Run) -> str | None:
    """A time on the twelve-hour clock, if the run can be one."""
    hour, minutes = pair(run) or (cardinal(run) or 0, 0)
    if not (1 <= hour <= 12 and minutes < 60):
        return None
    return f"{hour}:{minutes:02}" if minutes else str(hour)


def is_time(run: Run, speech: Speech) -> bool:
    if not clock(run) or speech.previous not in BEFORE_TIME or speech.has_mentioned(READING_CUES):
        return False
    if speech.back(2) in BEFORE_LEVEL and speech.back(3) not in APPOINTMENT_CUES:
        return False  # "at your last appointment you were at two twenty"
    hour, minutes = pair(run) or (0, 0)
    if speech.has_mentioned(APPOINTMENT_CUES):
        return True
    if hour <= 2 and speech.previous not in ONLY_BEFORE_TIME:
        return False  # "see if it is around one thirty"
    # "Tomorrow start at two fifty" may be a dose.
    is_cued = speech.has_mentioned(DAY_CUES) or (speech.previous == "at" and hour > 2)
    return is_cued and minutes in USUAL_MINUTES


def _is_level(speech: Speech) -> bool:
    """As in "your sugar was at two thirty", "keep the verapamil at one twenty", "raise it by one fifty"."""
    if speech.previous == "by":
        return speech.has_mentioned(ADJUSTING, 4)
    last = speech.sentence[-5:]
    if speech.previous == "at" and speech.back(2) in BEFORE_LEVEL | {"is"}:
        return speech.back(3) in READING_CUES - {"dose", "reading"}
    if speech.previous == "at" and not KEEPING.isdisjoint(last):
        return speech.back(2) in READING_CUES or is_drug(speech.back(2))
    return (
        speech.previous in ("to", "from")
        and any(map(is_drug, last))
        and not speech.has_mentioned(MOVING_IN_TIME)
    )


def is_reading(run: Run, speech: Speech) -> bool:
    """Whether a number said in two halves is surely hundreds."""
    hour, minutes = pair(run) or (0, 0)
    if not clock(run) or (hour == 1 and minutes % 5) or speech.previous in THRESHOLDS:
        return True
    if follows_drug(speech) and not (
        speech.has_mentioned(DAY_CUES) and hour > 4 and minutes in USUAL_MINUTES
    ):
        return True
    if _is_level(speech):
        return True
    if not speech.has_mentioned(READING_CUES) or speech.has_mentioned(APPOINTMENT_CUES):
        return False
    # "Check your sugar around seven thirty" mentions a reading and gives a time.
    if minutes in USUAL_MINUTES and (hour > 2 or speech.previous in BEFORE_TIME - {"is", "it's"}):
        return False
    return speech.previous not in ONLY_BEFORE_TIME
