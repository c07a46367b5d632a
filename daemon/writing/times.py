"""The time of day, and how 2:30 is told from 230."""

from daemon.writing.cardinals import Run, cardinal, pair
from daemon.writing.dates import MONTHS, WEEKDAYS
from daemon.writing.lookahead import Speech, word_set

ONLY_BEFORE_TIME = word_set("at by until till before after")
BEFORE_TIME = ONLY_BEFORE_TIME | word_set("around about for from between is it's")
APPOINTMENT_CUES = word_set("appointment meet arrive booked scheduled open opens close closes")
DAY_CUES = (MONTHS - {"may"}) | WEEKDAYS | word_set("come see tomorrow tonight bed wake woke")
READING_CUES = word_set(
    "pressure pressures bp systolic sugar sugars glucose cholesterol ldl triglycerides sodium platelets "
    "pulse rate weight weigh weighs weighed fever temperature count level levels reading readings dose"
)
BEFORE_LEVEL = word_set("was were are stay stays stayed remain remains")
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


def is_reading(run: Run, speech: Speech) -> bool:
    """Whether a number said in two halves is surely hundreds."""
    hour, minutes = pair(run) or (0, 0)
    if not clock(run) or (hour == 1 and minutes % 5):
        return True
    if not speech.has_mentioned(READING_CUES) or speech.has_mentioned(APPOINTMENT_CUES):
        return False
    # "Check your sugar around seven thirty" mentions a reading and gives a time.
    if minutes in USUAL_MINUTES and (hour > 2 or speech.previous in BEFORE_TIME - {"is", "it's"}):
        return False
    return speech.previous not in ONLY_BEFORE_TIME
