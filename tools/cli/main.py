"""The `telecaption` command."""

import os
import sys

# Read when numpy loads. Its arrays here are small, and its idle threads would spin on the model's cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from daemon.common.errors import ConfigError
from daemon.common.process import forbid_core_dumps
from hw.errors import DeviceError
from models.files import ModelError

INTERRUPTED = 130
# numba fails on import if it has nowhere to write, and these must work on a read-only disk.
WITHOUT_KERNELS = "status monitor pause resume new-visit doctor config page support room transcripts".split()


def main() -> None:
    forbid_core_dumps()
    if sys.argv[1:2] and sys.argv[1] in WITHOUT_KERNELS:
        os.environ["NUMBA_DISABLE_JIT"] = "1"
    try:
        from tools.cli.app import app  # takes a second, and Ctrl-C may come during it

        app(prog_name="telecaption")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (ConfigError, DeviceError, ModelError) as error:
        sys.exit(f"telecaption: {error}")
    except OSError as error:
        sys.exit(f"telecaption: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
