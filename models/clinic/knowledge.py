"""What a box knows: the shipped language model, the clinic's words, and a doctor's wording and voice."""

from dataclasses import dataclass, field
from pathlib import Path

from models.acoustic.adapter import Adapter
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
    adapter: Adapter = field(default_factory=dict)

    @classmethod
    def shipped(cls) -> "Knowledge":
        return cls(Mixture.load(SHIPPED_MIXTURE), shipped_terms())

    @classmethod
    def of(cls, clinic: ClinicFolder, profile: str | None = None, model: Path | None = None) -> "Knowledge":
        mixture = Mixture.load(model or SHIPPED_MIXTURE)
        if profile is not None and not clinic.profile(profile).exists():
            others = ", ".join(clinic.profile_names()) or "none"
            raise ModelError(f"there is no profile {profile!r} in {clinic.path}; it has {others}")
        general = cls(mixture, all_terms(clinic))
        return general if profile is None else general.with_profile(Profile.load(clinic.profile(profile)))

    def with_profile(self, profile: Profile) -> "Knowledge":
        mixture = profile.wording.applied_to(self.mixture) if profile.wording else self.mixture
        return Knowledge(mixture, self.terms, profile.adapter)
