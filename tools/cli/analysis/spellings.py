"""One spelling for each word: American, and with contractions written out. The lists are model-labelled."""

import re

IRREGULAR = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not"}
IRREGULAR |= {"let's": "let us", "ain't": "ain't"}
ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}
BEFORE_A_PARTICIPLE = {"'d": "had", "'s": "has"}
# Only pronouns are listed, since after a noun "'s" may be possessive.
PRONOUN = "(?:i|you|he|she|it|we|they|that|there|here|what|who|where|when|how)"
CONTRACTION = re.compile(rf"(?<= )(?:([a-z]+)(n't|'m|'re|'ve|'ll)|({PRONOUN})('s|'d)|cannot|let's)(?= )")
PARTICIPLE = re.compile(r" (?:(?:not|never|just|already|always|ever) )?(?:been|got|gotten|had) ")

# Stems are listed, since a general rule would make "for" of "four".
AMERICAN = [
    (re.compile(british), american)
    for british, american in (
        (r"(behavi|col|fav|flav|harb|hon|hum|lab|neighb|od|rig|rum|tum|vap|vig)our", r"\1or"),
        (r"(cent|fib|lit|met|theat|tit)re(?=s?$)", r"\1er"),
        (r"(?<=[a-z]{3})is(?=(?:e[drs]?|ers|ing|ations?)$)", "iz"),
        (r"(?<=[a-z]{2}al)ys(?=(?:ed?|ing)$)", "yz"),
        (r"ae(?=m[aiot]|sth|diat|dic|c[ae]|col|sar|tiol)", "e"),
        (r"^oe(?=dem|soph|str)|(?<=rrh)oe|(?<=pn)oe|(?<=^f)oe(?=t)|(?<=^c)oe(?=liac)", "e"),
        (r"(?<=[a-z]{3}[oy])oe(?=dem|soph)|(?<=[a-z]{2}[hx])oe(?=dem)", "e"),
        (r"(cancel|counsel|dial|label|model|signal|swivel|travel)l(?=ed|ing|[eo]r)", r"\1"),
        (r"^(def|lic|off)ence", r"\1ense"),
        (r"sulph", "sulf"),
        (r"^leuco(?=cyt|pen)", "leuko"),
    )
]
# These words have an s in American spelling too, like "exercise" and "advise".
ALWAYS_ISE = re.compile(r"(?:[aeioucvw]|[rm]pr|prom|prem|dem|[vp]ert|den|gral)is(?:e[drs]?|ers|ing)$")
OTHER_WORDS = {
    "ageing": "aging",
    "aluminium": "aluminum",
    "grey": "gray",
    "manoeuvre": "maneuver",
    "mould": "mold",
    "mum": "mom",
    "practise": "practice",
    "practised": "practiced",
    "practising": "practicing",
    "programme": "program",
    "programmes": "programs",
    "pyjamas": "pajamas",
}


def in_american(word: str) -> str:
    if word in OTHER_WORDS or ALWAYS_ISE.search(word):
        return OTHER_WORDS.get(word, word)
    for british, american in AMERICAN:
        word = british.sub(american, word)
    return word


def without_contractions(text: str) -> str:
    """Expand contractions, so that "not" is always a word. Each word needs a space on both sides."""
    return CONTRACTION.sub(_written_out, text)


def _written_out(found: re.Match[str]) -> str:
    if found[0] in IRREGULAR:
        return IRREGULAR[found[0]]
    word, ending = filter(None, found.groups())
    is_perfect = ending in BEFORE_A_PARTICIPLE and PARTICIPLE.match(found.string, found.end())
    return f"{word} {(BEFORE_A_PARTICIPLE if is_perfect else ENDINGS)[ending]}"
