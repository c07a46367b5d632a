"""The pinned Parakeet checkpoint: downloading, verifying and reading it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from models.files import ModelError, sha256_of

REPOSITORY = "nvidia/parakeet-ctc-0.6b"
REVISION = "ad09ba1cc62743fbc9814de5d2016fca9096485a"
TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"
SHA256 = {
    TOKENIZER: "f3f1dd45c3889ed2b5bf67180caf05f51d7d7e4948c20e5f24d8c24df9cc47aa",
    WEIGHTS: "a1f5b1d2bc66d4a812a1c8ea48a9aa8678f863e1bd3ecbec3c75abd720897fda",
}


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    def download(self) -> None:
        # Imported here, so that a process that captions never loads an HTTP client.
        from huggingface_hub import hf_hub_download

        for name in SHA256:
            try:
                hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=self.folder, token=False)
            except Exception as error:  # the hub's client and its HTTP library share no base class
                reason = str(error).strip().partition("\n")[0].rstrip(".")
                raise ModelError(
                    f"cannot download {name} of {REPOSITORY}: {reason}. With no internet, use --from DIR"
                ) from error

    def verify(self) -> None:
        for name, expected in SHA256.items():
            path = self.folder / name
            if not path.is_file():
                raise ModelError(f"{path} is missing; copy it from {REPOSITORY} at revision {REVISION}")
            if sha256_of(path) != expected:
                raise ModelError(f"{path} has the wrong SHA-256: it is damaged, or not revision {REVISION}")

    def tensor(self, name: str) -> np.ndarray:
        # The file is opened each time: an open file keeps every page it has read, 2.4 GB in the end.
        with safe_open(self.folder / WEIGHTS, "np") as weights:
            return weights.get_tensor(name)

    def pieces(self) -> list[str]:
        numbers = json.loads((self.folder / TOKENIZER).read_bytes())["model"]["vocab"]
        return sorted(numbers, key=numbers.get)
