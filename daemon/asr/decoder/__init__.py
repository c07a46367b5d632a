"""From acoustic model output to stable words: beam search, term rescoring and the stabiliser."""
