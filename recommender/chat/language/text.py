"""A tokenized message, and the pattern language that the rules are written in.

A pattern is a regular expression over tokens. `NUM of? MOD{0,2} ROWS|FEATURES` names tags, `A|B` is a
token with either tag, `!A|B` is a token with neither, and `~3` skips up to three tokens of the same
clause. A spaced `|` separates whole alternatives. Every repeat is bounded and every search for a cue has a
fixed reach, so reading takes time linear in the message.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from recommender.chat.language.lexicon import SYMBOLS, Token
from recommender.chat.language.tokens import tokenize

REACH = 16  # tokens
_LONGEST_STRETCH = 4 * REACH
CLAUSE = "STOP|COMMA|BREAK"
SENTENCE = "STOP"
_TERM = re.compile(r"\(\?<?[=!]|\(\?P<\w+>|(!?)([A-Za-z]\w*(?:\|[A-Za-z]\w*)*)|~(\d+)|\s+")


@cache
def _symbols(tags: str) -> frozenset[str]:
    symbols = set()
    for tag in tags.split("|"):
        tagged = [symbol for own, symbol in SYMBOLS.items() if tag in own]
        if not tagged:
            raise LookupError(f"no word has the tag {tag!r}")
        symbols.update(tagged)
    return frozenset(symbols)


def _translate(term: re.Match[str]) -> str:
    negated, tags, gap = term.groups()
    if gap:
        negated, tags = "!", CLAUSE
    if not tags:
        return term[0].strip()
    members = re.escape("".join(sorted(_symbols(tags))))
    return f"[{'^' if negated else ''}{members}]" + (f"{{0,{gap}}}?" if gap else "")


@cache
def compiled(pattern: str, ending: str = "") -> re.Pattern[str]:
    return re.compile(f"(?:{_TERM.sub(_translate, pattern)}){ending}")


class Text:
    def __init__(self, message: str) -> None:
        self.tokens = tokenize(message)
        self._symbols = "".join([token.symbol for token in self.tokens])
        self.tags: frozenset[str] = frozenset().union(*[token.tags for token in self.tokens])
        self.used: set[int] = set()  # tokens that a rule has accounted for
        self.set_aside: list[int] = []  # counts of what is seldom a table's rows, such as epochs
        self._searched: dict[str, re.Match[str] | None] = {}

    def __getitem__(self, at: int) -> Token:
        return self.tokens[at]

    def __len__(self) -> int:
        return len(self.tokens)

    def where(self, tags: str, span: range | None = None) -> list[int]:
        """The positions of tokens with any of the tags."""
        wanted, symbols = _symbols(tags), self._symbols
        if span is not None:
            return [at for at in span if symbols[at] in wanted]
        return [match.start() for match in compiled(tags).finditer(symbols)]

    def unused(self, tags: str) -> list[int]:
        return [at for at in self.where(tags) if at not in self.used]

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return compiled(pattern).finditer(self._symbols)

    def has(self, pattern: str, span: range | None = None) -> re.Match[str] | None:
        if span is not None:
            return compiled(pattern).search(self._symbols, span.start, span.stop)
        if pattern not in self._searched:  # rules ask this inside loops
            self._searched[pattern] = compiled(pattern).search(self._symbols)
        return self._searched[pattern]

    def after(self, at: int, pattern: str) -> re.Match[str] | None:
        """A match that starts right after this token."""
        return compiled(pattern).match(self._symbols, at + 1)

    def before(self, at: int, pattern: str) -> re.Match[str] | None:
        """A match that ends right before this token."""
        return compiled(pattern, r"\Z").search(self._symbols, max(0, at - REACH), at)

    def around(self, at: int, bounds: str = CLAUSE) -> range:
        """The clause or sentence of this token, within reach."""
        stops, symbols = _symbols(bounds), self._symbols
        start, end = at, at + 1
        first, last = max(0, at - REACH), min(len(symbols), at + REACH)
        while start > first and symbols[start - 1] not in stops:
            start -= 1
        while end < last and symbols[end] not in stops:
            end += 1
        return range(start, end)

    def nearest(self, at: int, tags: str, span: range) -> frozenset[str]:
        """The tags of the closest token in the span that has any of these; the earlier wins a tie."""
        found = [other for other in self.where(tags, span) if other != at]
        return self.tokens[min(found, key=lambda other: abs(other - at))].tags if found else frozenset()

    def split(self, bounds: str, span: range | None = None) -> list[range]:
        """The stretches between the bounds. One that runs on and on is cut, so that each is cheap to read."""
        span = range(len(self)) if span is None else span
        cuts = [span.start - 1, *self.where(bounds, span), span.stop]
        return [
            range(start, min(start + _LONGEST_STRETCH, end))
            for cut, end in pairwise(cuts)
            for start in range(cut + 1, end, _LONGEST_STRETCH)
        ]

    def is_rejected(self, at: int) -> bool:
        """Whether this quantity is the one being corrected: "not 50k", "from 8 GB to 16"."""
        return bool(
            self.before(at, "(not|INSTEAD_OF) the?")
            or (self.before(at, "from") and self.after(at, "MOD{0,2} (down|up)? to|KEPT ABOUT? QUANTITY"))
        )
