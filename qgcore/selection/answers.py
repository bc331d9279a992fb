"""The spans of a passage that are worth asking about."""

from collections.abc import Iterator

from qgcore.domain import Span
from qgcore.selection.tree import ASIDES, SUBJECTS, Tree

_ARGUMENTS = SUBJECTS | {"dobj", "attr", "pobj", "oprd", "appos", "npadvmod"}
_MODIFIERS = frozenset({"compound", "amod", "nmod"})
_QUANTITIES = ("DATE", "TIME", "MONEY", "PERCENT", "QUANTITY", "CARDINAL")
_CLAUSE_OPENERS = frozenset({"because", "to", "if", "when", "unless", "so", "after", "until"})
_POINTERS = frozenset(
    {"this", "that", "these", "those", "such", "following", "other", "same", "above", "below"}
    | {"certain", "various", "what", "which", "example", "time"}
)
_MAX_TOKENS = 22
_MIN_SENTENCE_TOKENS = 5
# One answer is tried for about this many tokens of a sentence.
_TOKENS_PER_ANSWER = 18
# Names and numbers are worth about 3, and a lone noun deep in its sentence about 1.
_MIN_WORTH = 1.45

Ranked = tuple[float, range]


def _extent(tree: Tree, tokens: list[int]) -> range:
    """From the first token to the last, less the punctuation at either end."""
    passage = tree.passage
    kept = [token for token in tokens if passage.pos[token] not in ("PUNCT", "CCONJ")] or tokens
    stop = kept[-1] + 1
    text = passage.phrase(range(kept[0], stop))
    unclosed = text.count("(") > text.count(")") or text.count("“") > text.count("”")
    closes = passage.words[stop : stop + 1] in ([")"], ["”"])
    return range(kept[0], stop + (unclosed and closes))


def _entities(tree: Tree, sentence: range) -> Iterator[Ranked]:
    passage = tree.passage
    for token in sentence:
        if not passage.entities[token].startswith("B"):
            continue
        tokens = passage.entity_around(token)
        root, label = tree.root_of(tokens), passage.entities[token][2:]
        if passage.relations[root] in _MODIFIERS | {"conj", "poss"} or tree.children(
            root, {"conj"}
        ):
            continue
        if label in _QUANTITIES:
            is_vague = passage.phrase(tokens).lower() in ("one", "today", "first")
            yield (0.0 if is_vague else 3.0), tokens
        elif label != "ORDINAL" and passage.tags[root].startswith("NN"):
            yield 2.6, tokens


def _noun_phrases(tree: Tree, sentence: range) -> Iterator[Ranked]:
    passage = tree.passage
    for head in sentence:
        if passage.relations[head] not in _ARGUMENTS or not passage.tags[head].startswith("NN"):
            continue
        whole = _extent(tree, tree.below(head, ASIDES))
        is_list = bool(tree.children(head, {"conj"}))
        if len(whole) > _MAX_TOKENS // 2 and not is_list:
            whole = _extent(tree, tree.below(head, ASIDES | {"prep"}))
        words = sum(map(passage.is_content, whole))
        # A lone noun that the passage keeps using, such as "data", tells a reader nothing.
        is_theme = words == 1 and passage.words.count(passage.words[head]) > 1
        opening = (word.lower() for word in passage.words[whole.start : head + 1])
        if _POINTERS.isdisjoint(opening) and not is_theme:
            depth = sum(1 for _ in tree.ancestors(head))
            yield 1.2 + 0.4 * min(words, 3) + 0.5 * is_list - 0.12 * depth, whole


def _clauses(tree: Tree, sentence: range) -> Iterator[Ranked]:
    """Reasons, purposes, conditions and means: the answers to why, when and how."""
    passage = tree.passage
    for head in sentence:
        relation = passage.relations[head]
        is_means = relation == "prep" and passage.words[head].lower() == "by"
        if relation == "advcl" or (is_means and tree.children(head, {"pcomp"})):
            tokens = _extent(tree, tree.below(head))
            opener = passage.words[tokens.start].lower()
            if len(tokens) > 2 and (is_means or opener in _CLAUSE_OPENERS):
                yield (2.8 if opener in ("because", "to", "by") else 2.0), tokens


def _states_something(tree: Tree, sentence: range) -> bool:
    is_question = tree.passage.words[sentence[-1]] == "?"
    has_verb = any(map(tree.is_verb, sentence))
    return len(sentence) >= _MIN_SENTENCE_TOKENS and has_verb and not is_question


def choose_answers(tree: Tree) -> list[Span]:
    """For each sentence its most informative spans, which do not overlap."""
    chosen: list[range] = []
    for sentence in tree.passage.sentences():
        if not _states_something(tree, sentence):
            continue
        found = (c for kind in (_entities, _noun_phrases, _clauses) for c in kind(tree, sentence))
        taken: list[range] = []
        for worth, tokens in sorted(found, key=lambda candidate: -candidate[0]):
            is_free = all(tokens.stop <= o.start or o.stop <= tokens.start for o in taken)
            is_whole = tree.passage.phrase(tokens).count('"') % 2 == 0
            fits = len(tokens) <= min(_MAX_TOKENS, len(sentence) - 3)
            if worth >= _MIN_WORTH and is_free and is_whole and fits:
                taken.append(tokens)
        chosen += taken[: 1 + len(sentence) // _TOKENS_PER_ANSWER]
    return sorted(tree.passage.span(tokens) for tokens in chosen)
