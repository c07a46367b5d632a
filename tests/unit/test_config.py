import pytest

from daemon.common.errors import ConfigError
from daemon.config import Config, load_config

CLEAN = """# Salle 2, près de l'entrée
version = 1
[capture]
separation = "energy"
[[encoder]]
port = "/dev/ttyUSB0"
protocol = "eeg"
[[board]]
port = "/dev/ttyACM0"
pause_pin = "none"
"""


def loaded(tmp_path, text, encoding="utf-8"):
    (tmp_path / "room.toml").write_bytes(text.encode(encoding))
    return load_config(tmp_path / "room.toml")


def test_any_number_of_each_device(tmp_path):
    config = loaded(tmp_path, CLEAN + '[[encoder]]\nport = "/dev/ttyUSB1"')
    assert [(name, settings.path) for name, settings in config.devices()] == [
        ("caption encoder", "/dev/ttyUSB0"),
        ("caption encoder", "/dev/ttyUSB1"),
        ("button board", "/dev/ttyACM0"),
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN, "cp1252"),
        (CLEAN.replace("[[", "[").replace("]]", "]").replace("version = 1", ""), "utf-8"),
        (
            CLEAN.replace("eeg", "EEG").replace("port", "Port").replace("_", "-").replace("none", "None"),
            "utf-8",
        ),
    ],
)
def test_a_file_as_people_save_it_means_the_same(text, encoding, tmp_path):
    assert loaded(tmp_path, text, encoding) == loaded(tmp_path, CLEAN) != Config()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[pase]\namber_above = 140", "pase is unknown; did you mean pace or page?"),
        ("[pacce]\namber_above = 140", "pacce is unknown; did you mean pace?"),
        ('[[encoder]]\nport = "a"\nbuad = 9600', "[encoder] buad is unknown; did you mean baud?"),
        ('[[encoder]]\nprot = "a"', "[encoder] prot is unknown; did you mean port?"),
        ("[[encoder]]", "[encoder] port is missing"),
        ("[[burn_in]]\nrows = 7", "[burn_in] rows is 7; it must be less than or equal to 4"),
        ("[pace]\namber_above = 200", "pace: red_above (190) must be more than amber_above (200)"),
        ("[reading]\nhold_seconds = nan", "[reading] hold_seconds is nan"),
        ('[board]\nport = "a"\n[encoder]\nport = "a"', "two devices are at a"),
        ("[pace]\nred_above = 200\nRed_Above = 210", "red_above is given twice"),
        ("version = 2\n[sound]", "version 2 config"),
        ("[burn_in]\n[framebuffer]", "two devices are at hdmi"),
        (
            '[[board]]\nport = "a"\n[[board]]\nport = "b"\nlight_pins = [9]',
            "2 of its kind has too few values",
        ),
        ("pace = 150", "pace must be a section"),
        ("[capture]\ndevice = hw:0", "line 2"),
        ("#" * 200_000, "at most 100,000 bytes"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_way_out(text, reason, tmp_path):
    with pytest.raises(ConfigError) as refusal:
        loaded(tmp_path, text)
    assert "room.toml" in str(refusal.value)
    assert reason in str(refusal.value)
