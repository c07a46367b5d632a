import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command


import pytest
import soundfile

from daemon.asr.loader import load_models
from daemon.asr.timing import RATE
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge
from tests.support import GREETING
from tools.cli.options import model_store
from tools.lab.emulators.virtual_card import VirtualCard


@pytest.fixture(scope="session")
def store():
    return model_store(None)


@pytest.fixture(scope="session")
def knowledge():
    return Knowledge.shipped()


@pytest.fixture(scope="session")
def models(store, knowledge):
    return load_models(store, knowledge)


@pytest.fixture(autouse=True)
def clinic(tmp_path_factory, monkeypatch):
    """So that no test meets, or changes, the words of whoever runs it."""
    folder = tmp_path_factory.mktemp("clinic") / "clinic"
    monkeypatch.setenv("TELECAPTION_CLINIC_DIR", str(folder))
    return ClinicFolder(folder)


@pytest.fixture
def greeting(tmp_path):
    soundfile.write(tmp_path / "greeting.wav", GREETING, RATE)
    return tmp_path / "greeting.wav"


@pytest.fixture
def virtual_card(tmp_path_factory, store):
    card = VirtualCard(tmp_path_factory.mktemp("pa"))
    card.environment["TELECAPTION_MODEL_DIR"] = str(store.home)
    yield card
    card.unplug()
