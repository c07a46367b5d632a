import openpyxl
import pytest

from models.clinic.formulary import LARGEST, read_formulary
from models.files import ModelError

ORDINARY = {"with", "food", "beta", "blocker", "oral", "extended", "release", "insulin's"}
TABLE = [
    ["Riverside Clinic Formulary"],
    [],
    ["Code", "Generic Name", "Brand name(s)", "Class", "Notes"],
    ["1", "METOPROLOL Succinate ER 25 mg tab", "", "Beta blocker", "Cardiology, with food"],
    ["2", "vorasidenib oral soln", "Voranigo®", "", "Neuro-oncology"],
]
WORDS = ["metoprolol", "succinate", "vorasidenib", "Voranigo"]


def words_in(path):
    return [term.written for entry in read_formulary(path, ORDINARY) for term in entry.terms(ORDINARY)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_a_table_reads_the_same_however_it_is_saved(separator, encoding, newline, tmp_path):
    lines = (separator.join(f'"{cell}"' if "," in cell else cell for cell in row) for row in TABLE)
    (tmp_path / "f.csv").write_text("\n".join(lines), encoding, newline=newline)
    assert words_in(tmp_path / "f.csv") == WORDS


def test_so_does_the_spreadsheet_itself(tmp_path):
    book = openpyxl.Workbook()
    for row in TABLE:
        book.active.append(row)
    book.save(tmp_path / "f.XLSX")
    assert words_in(tmp_path / "f.XLSX") == WORDS


@pytest.mark.parametrize(
    "text",
    [
        "Riverside drug list\n\n1. Metoprolol succinate, 25 mg\n2. vorasidenib (Voranigo)\n",
        "# ours\nCardiology:\n- metoPROLOL succinate\n- vorasidenib/Voranigo\n",
        "metoprolol succinate, vorasidenib, Voranigo",
    ],
)
def test_and_a_list_as_it_is_typed(text, tmp_path):
    (tmp_path / "f.txt").write_text(text)
    assert words_in(tmp_path / "f.txt") == WORDS


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("f.csv", b"vorasidenib,oncolytic\nmetoprolol,cardioselective\n", "columns 1 and 2"),
        ("f.csv", b'name,notes\n"vorasidenib,a\nmetoprolol,b\n', "cannot read"),
        ("f.csv", b"generic,brand,sounds like\nvorasidenib,Voranigo,vora nigo\n", "its own row"),
        ("f.xlsx", b"name\nvorasidenib\n", "cannot read"),
        ("f.csv", b"a" * (LARGEST + 1), "is over"),
    ],
    ids=range(5),
)
def test_a_doubtful_file_is_refused_with_its_cause(name, content, reason, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match=reason):
        words_in(tmp_path / name)
