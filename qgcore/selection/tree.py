"""Walking a passage's dependency tree."""

from collections.abc import Collection, Iterator

from qgcore.examples import Parsed

SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj"})
# What hangs off a phrase without being needed to name it.
ASIDES = frozenset({"appos", "relcl", "acl", "advcl", "parataxis", "punct"})


class Tree:
    def __init__(self, passage: Parsed) -> None:
        self.passage = passage
        self._children: list[list[int]] = [[] for _ in passage.heads]
        for token, head in enumerate(passage.heads):
            if head != token:
                self._children[head].append(token)

    def children(self, token: int, relations: Collection[str] | None = None) -> list[int]:
        found = self._children[token]
        return [c for c in found if relations is None or self.passage.relations[c] in relations]

    def ancestors(self, token: int) -> Iterator[int]:
        while self.passage.heads[token] != token:
            token = self.passage.heads[token]
            yield token

    def below(self, token: int, without: Collection[str] = ()) -> list[int]:
        """The token and its descendants in text order, less the branches of some relations."""
        found = [token]
        for member in found:
            found += [c for c in self._children[member] if self.passage.relations[c] not in without]
        return sorted(found)

    def root_of(self, tokens: Collection[int]) -> int:
        """The token through which a phrase hangs in its sentence."""
        return min(tokens, key=lambda token: sum(1 for _ in self.ancestors(token)))

    def is_verb(self, token: int) -> bool:
        return self.passage.pos[token] in ("VERB", "AUX")
