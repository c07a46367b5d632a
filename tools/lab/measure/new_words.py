"""How many drugs that no text or list has are captioned right, before and after `words add`.

python -m tools.lab.measure.new_words [FOLDER]
"""

import json
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from models.clinic.knowledge import Knowledge
from models.language.classes import WordClass
from tools.lab.emulators.running_box import TELECAPTION
from tools.lab.speech.clips import Clip
from tools.lab.speech.dictation import staged_visit
from tools.lab.speech.voices import MODELS, Voice

DRUGS = """
    aprocitentan avacopan belumosudil berotralstat capivasertib danicopan difelikefalin elacestrant
    ensifentrine fruquintinib ganaxolone gepotidacin ibrexafungerp leniolisib maralixibat mitapivat
    momelotinib nirogacestat odevixibat omaveloxolone
""".split()
SENTENCES = (
    "I would like you to start {} next week.",
    "Take the {} with breakfast.",
    "How long have you been on {}?",
    "We will stop the {} for now.",
    "Your {} can cause some dizziness.",
)


def captioned(wav: Path, clinic: str) -> set[str]:
    command = [TELECAPTION, "replay", str(wav), "--clinic-dir", clinic]
    return {word.strip(".?,").lower() for word in subprocess.check_output(command, text=True).split()}


def main(folder: Path) -> None:
    shipped = Knowledge.shipped()
    if known := set(shipped.mixture.lexicon(shipped.terms).words).intersection(DRUGS):
        sys.exit(f"The model now knows {', '.join(known)}; choose other drugs.")
    medicines = {word for word, term in shipped.terms.items() if term.word_class is WordClass.MEDICINE}
    sentences = [sentence.format(drug) for sentence, drug in zip(cycle(SENTENCES), DRUGS)]
    with tempfile.TemporaryDirectory() as before, tempfile.TemporaryDirectory() as after:
        subprocess.run([TELECAPTION, "words", "add", *DRUGS, "--clinic-dir", after], check=True)
        for name in MODELS:
            voice = Voice(name)
            wav = staged_visit((Clip(each, voice.say(each)) for each in sentences), folder / f"{name}.wav")
            for when, clinic in (("before", before), ("after", after)):
                words = captioned(wav, clinic)
                figures = {"right": len(words.intersection(DRUGS)), "other_drugs": sorted(words & medicines)}
                print(json.dumps({"voice": name, "when": when, "drugs": len(DRUGS), **figures}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "staged/new-words"))
