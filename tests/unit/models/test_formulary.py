import openpyxl
import pytest

from models.clinic.formulary import LARGEST, read_formulary
from models.files import ModelError

ORDINARY = {
    "with",
    "food",
    "beta",
    "blocker",
    "oral",
    "non",
    "and",
    "yes",
    "generic",
    "other",
    "medications",
    "extended",
    "release",
    "insulin's",
}
TABLE = [
    ["Riverside Clinic Formulary"],
    [],
    ["Code", "Generic Name", "Brand name(s)", "Class", "Notes"],
    ["1", "METOPROLOL Succinate ER 25 mg tab", "", "Beta blocker", "Cardiology, with food"],
    ["2", "vorasidenib oral soln", "Voranigo®", "", "Neuro-oncology"],
]
WORDS = ["metoprolol", "succinate", "vorasidenib", "Voranigo"]


def words_in(path):
    return [
        term.written for entry in read_formulary(path, ORDINARY).entries for term in entry.terms(ORDINARY)
    ]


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


def test_a_brand_is_not_taken_for_a_dose_form(tmp_path):
    (tmp_path / "f.txt").write_text("Injectafer injection")
    assert words_in(tmp_path / "f.txt") == ["Injectafer"]


@pytest.mark.parametrize(
    ("cell", "terms"),
    [
        ("DEXCOM G7 SENSOR", ["Dexcom G7"]),
        ("3. FreeStyle Libre 3", ["FreeStyle Libre 3"]),
        ("SGLT2", ["SGLT2"]),
        ("CGM", ["CGM"]),
        ("Ménière's disease", ["Ménière's disease"]),
        ("Solu-Medrol", ["Solu-Medrol"]),
        ("LEBRIKIZUMAB-LBKZ", ["lebrikizumab-lbkz"]),
        ("LEBRIKIZUMAB-LBKZ 250 MG/2ML", ["lebrikizumab"]),
        ("Névrazol 10 mg tab", ["Névrazol"]),
        ("Eliquis 5", ["Eliquis"]),
        ("metoprolol TB24 25 mg", ["metoprolol"]),
    ],
)
def test_a_cell_that_is_plainly_a_name_is_kept_whole(cell, terms, tmp_path):
    (tmp_path / "f.csv").write_text(f"Drug,Tier\n{cell},1\n")
    assert words_in(tmp_path / "f.csv") == terms


def test_sheets_that_are_no_formulary_are_passed_over_aloud(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "Stock": [["Drug"], ["vorasidenib"]],
        "More": [["metoprolol"], ["Voranigo"]],
        "Staff": [["Name", "Phone"], ["Szymanski", 12]],
        "Old": [["Drug"], ["rofecoxib"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "f.xlsx")
    assert words_in(tmp_path / "f.xlsx") == ["vorasidenib", "metoprolol", "Voranigo"]
    assert read_formulary(tmp_path / "f.xlsx", ORDINARY).passed_over == ["the hidden sheet Old", "Szymanski"]


@pytest.mark.parametrize(
    "text",
    [
        "Riverside drug list\n\n1. Metoprolol succinate, 25 mg\n2. vorasidenib (Voranigo)\n",
        "# ours\nCardiology:\n- metoPROLOL succinate\n- vorasidenib/Voranigo\n",
        "metoprolol succinate, vorasidenib, Voranigo",
        "Paediatrics\nANTIHYPERTENSIVES\nmetoprolol succinate\nAntineoplastics\nvorasidenib\nVoranigo",
        "metoprolol succinate\nOther medications\nvorasidenib (non-formulary)\nVoranigo",
        "1 metoprolol succinate USP (Teva)\n2.vorasidenib orodispersible\n10 mcg Voranigo prefilled",
        "metoprolol 25 mg succinate and vorasi\u00addenib 10 mg blstr 30\nVoranigo",
        "Status,Drug,Tier 1\nFormulary,metoprolol succinate\nUpdated,vorasidenib,Generic\nOther,Voranigo",
        "Item,Drug,Description\nXQA1,metoprolol succinate,inotrope\nXQA2,vorasidenib/Voranigo,oncolytic",
        "Item,Sold as\n1,metoprolol succinate\nNonproprietary name,BRAND_NM\nvorasidenib,Voranigo™",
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
        ("f.csv", b"word,class\nMohs,methd\nvorasidenib,medicine\n", "'methd' is not a class"),
        ("f.csv", b"word,class\nzillion,number\nvorasidenib,medicine\n", "'number' is not a class"),
        ("f.csv", b"word,sounds like\nvorasidenib,food\n", "everyday word"),
        ("f.rtf", rb"{\rtf1\ansi vorasidenib}", "not plain text"),
        ("f.xlsx", b"name\nvorasidenib\n", "cannot read"),
        ("f.csv", b"a" * (LARGEST + 1), "is over"),
    ],
    ids=range(9),
)
def test_a_doubtful_file_is_refused_with_its_cause(name, content, reason, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match=reason):
        words_in(tmp_path / name)
