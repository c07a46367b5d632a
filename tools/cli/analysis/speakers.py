"""Who spoke, and whose words are scored."""

from enum import StrEnum


class Who(StrEnum):
    DOCTOR = "doctor"
    PATIENT = "patient"  # or anyone else but the doctor
    UNKNOWN = "unlabelled"


class Scope(StrEnum):
    DOCTOR = "doctor"
    PATIENT = "patient"
    ALL = "all"  # as one stream, whoever the transcript says spoke
