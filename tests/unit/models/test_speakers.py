import pytest

from models.files import ModelError
from models.language.documents import read_lines, text_files


def doctors_lines(text, folder):
    (folder / "visit.txt").write_text(text)
    return [
        line.text.strip() for line in read_lines(folder / "visit.txt") if line.text and not line.is_patients
    ]


@pytest.mark.parametrize(
    ("doctor", "patient"),
    [
        ("Dr. Lee: ", "Mrs. Stone: "),
        ("[00:01:02] Doctor: ", "[00:01:05] Patient: "),
        ("Physician (0:01): ", "Mother (0:05): "),
        ("**Doctor:** ", "**Zoë Stone-Hill:** "),
        ("Dr.\xa0Lee:\xa0", "Ann\xa0Stone:\xa0"),
        ("[doctor] ", "[patient] "),
        ("Doctor - ", "Patient - "),
        ("Dr Lee  0:01\n", "Stone, Ann  0:05\n"),
        ("1\n00:01.000 --> 00:03.000\n<v Dr. Lee>", "2\n00:04.000 --> 00:05.000\n<v Ann Stone>"),
    ],
)
def test_only_the_doctors_turns_are_the_doctors(doctor, patient, tmp_path):
    text = f"{doctor}Any pain?\n{patient}My knee.\nAnd my hip.\n{doctor}Come at 10:30\nor later.\n"
    assert doctors_lines(text, tmp_path) == ["Any pain?", "Come at 10:30", "or later."]


def test_turns_that_were_run_together_are_parted(tmp_path):
    assert doctors_lines("D: Any pain? P: My knee. D: Sit down.", tmp_path) == ["Any pain?", "Sit down."]


def test_a_note_is_the_doctors_whatever_its_headings(tmp_path):
    note = "Patient: Ann Stone\nProvider: Dr. Lee\nS: cough\nO: clear\nP: rest\nCall if worse."
    assert doctors_lines(note, tmp_path) == note.splitlines()[1:]


def test_a_transcript_that_names_no_doctor_is_refused(tmp_path):
    with pytest.raises(ModelError, match="'speaker 1' or 'speaker 2'"):
        doctors_lines("Speaker 1: Any pain?\nSpeaker 2: My knee.\n" * 2, tmp_path)


def test_hidden_files_are_not_text(tmp_path):
    (tmp_path / "._visit.txt").touch()
    assert text_files(tmp_path) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_terminals_colours_change_nothing(tmp_path, encoding):
    lines = ["Doctor: Take 25 µg daily.", "Patient: With food?", "Doctor: Yes."]
    (tmp_path / "plain.txt").write_text("\n".join(lines))
    (tmp_path / "coloured.txt").write_text(
        "\n".join(f"\x1b[1;32m{line}\x1b[0m\x1b[K" for line in lines), encoding
    )
    assert list(read_lines(tmp_path / "coloured.txt")) == list(read_lines(tmp_path / "plain.txt"))
