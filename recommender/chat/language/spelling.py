"""Puts right the misspelling of a word that matters."""

from collections import defaultdict
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from recommender.chat.language.lexicon import LEXICON, VOCABULARY
from recommender.chat.language.quantities import QUANTITY_WORDS

LONGEST_WORD = 40
_SPELLED = set(VOCABULARY["spelled"].split())
KNOWN_WORDS = {word for phrase in LEXICON for word in phrase.split(" ")}
KNOWN_WORDS |= QUANTITY_WORDS


def _targets_by_initial() -> dict[str, list[str]]:
    words = {word for token in LEXICON.values() if token.tags & _SPELLED for word in token.text.split()}
    words |= {word for word in QUANTITY_WORDS if len(word) > 4}
    targets = defaultdict(list)
    for word in sorted(words, key=lambda word: (-len(word), word)):
        if len(word) > 3:
            targets[word[0]].append(word)
    return dict(targets)


_TARGETS = _targets_by_initial()


@cache
def _english() -> SpellChecker:
    """Real words stay: "insurance" is no slip for "instance". Loading takes long, so it waits for a slip."""
    return SpellChecker()


@lru_cache(maxsize=8192)
def corrected(word: str) -> str:
    """The known word that this is a slip for, or the word itself."""
    if len(word) < 4 or not word.isalpha():
        return word
    slips = 2 if len(word) > 8 else 1
    near = process.extract(word, _TARGETS.get(word[0], ()), scorer=OSA.distance, score_cutoff=slips)
    for target, _, _ in near:
        if word == f"{target}s" and not target.endswith("s"):
            break
        # In a short word, another letter usually makes a name or an abbreviation.
        swapped_or_doubled = set(word) == set(target)
        if len(word) > 6 or swapped_or_doubled or len(target) > max(len(word), 5):
            return word if word in _english() else target
    return word
