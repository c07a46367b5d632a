"""The language model that a box runs: the shipped one, with the clinic's words and a doctor's profile."""

from dataclasses import dataclass
from pathlib import Path

from models.clinic.folder import ClinicFolder
from models.clinic.profile import Profile
from models.clinic.word_list import all_terms
from models.files import ModelError
from models.language.classes import Terms, shipped_terms
from models.language.mixture import SHIPPED_MIXTURE, Mixture


@dataclass(frozen=True)
class Knowledge:
    mixture: Mixture
    terms: Terms

    @classmethod
    def shipped(cls) -> "Knowledge":
        return cls(Mixture.load(SHIPPED_MIXTURE), shipped_terms())

    @classmethod
    def of(cls, clinic: ClinicFolder, profile: str | None = None, model: Path | None = None) -> "Knowledge":
        mixture = Mixture.load(model or SHIPPED_MIXTURE)
        if profile is not None:
            if not clinic.profile(profile).exists():
                others = ", ".join(clinic.profile_names()) or "none"
                raise ModelError(f"there is no profile {profile!r} in {clinic.path}; it has {others}")
            mixture = Profile.load(clinic.profile(profile)).applied_to(mixture)
        return cls(mixture, all_terms(clinic))
