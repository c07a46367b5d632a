"""The lexical tree, over letters, so that every way to cut a word into pieces shares its nodes."""

from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from daemon.asr.decoder.kernels import inlined

ROOT = 0
OFF_TREE = -1


class Tree(NamedTuple):
    """Nodes in depth-first order. The words under node n are first_word[n]:first_word[skip[n]]."""

    letter: np.ndarray
    depth: np.ndarray
    skip: np.ndarray  # the next node that is not under this one
    first_word: np.ndarray
    ends_word: np.ndarray  # if so, that word is the node's first


def grow_tree(words: Sequence[str]) -> Tree:
    """Needs `words` sorted, and each once."""
    letter, depth, first_word, ends_word = [0], [0], [0], [False]
    skip: dict[int, int] = {}
    branch, previous = [ROOT], ""
    for number, word in enumerate(words):
        shared = len(commonprefix([previous, word]))  # noqa: RUF071 - letter by letter is meant
        while len(branch) > shared + 1:
            skip[branch.pop()] = len(letter)
        for character in word[shared:]:
            depth.append(len(branch))
            branch.append(len(letter))
            letter.append(ord(character))
            first_word.append(number)
            ends_word.append(False)
        ends_word[-1], previous = True, word
    skips = [skip.get(node, len(letter)) for node in range(len(letter))]
    columns = (letter, depth, skips, [*first_word, len(words)], ends_word)
    return Tree(*(np.array(column, np.int32) for column in columns))


@inlined
def walk(tree: Tree, node: int, letters: np.ndarray) -> int:
    """The node that `letters` lead to from `node`, or OFF_TREE."""
    for letter in letters:
        child = node + 1
        while child < tree.skip[node] and tree.letter[child] != letter:
            child = tree.skip[child]
        if child == tree.skip[node]:
            return OFF_TREE
        node = child
    return node
