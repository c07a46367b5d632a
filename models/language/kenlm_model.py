"""Hands a trigram to kenlm, which reads only files, without letting its words reach a disk."""

import os

import kenlm

from models.language.trigram import Trigram


def as_kenlm(model: Trigram) -> kenlm.Model:
    quiet = kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    with os.fdopen(os.memfd_create("arpa"), "w", encoding="utf-8") as file:
        file.writelines(model.arpa())
        file.flush()
        return kenlm.Model(f"/proc/self/fd/{file.fileno()}", quiet)
