"""Auxiliary words that make a question stand alone, and make an answer's variants differ."""

from collections.abc import Iterable

from qgcore.config.runs import AuxSource
from qgcore.domain import Span
from qgcore.examples import Parsed
from qgcore.selection.tree import ASIDES, SUBJECTS, Tree

_OBJECTS = frozenset({"dobj", "attr", "acomp", "oprd", "xcomp", "prt"})
_CIRCUMSTANCES = frozenset({"prep", "agent", "npadvmod", "dative"})
_PERSONAL = frozenset({"he", "she", "his", "her"})
_THIRD_PERSON = _PERSONAL | {"it", "its", "they", "their"}
_EMPTY = frozenset({"such", "example", "including", "also", "various"})
_MAX_PHRASE_TOKENS = 9
_ENOUGH_WORDS = 4


def _phrase(tree: Tree, head: int) -> list[int]:
    """A phrase without its asides, and without its own modifiers too if it is long."""
    for without in (ASIDES, ASIDES | {"prep"}, ASIDES | {"prep", "conj", "cc", "ccomp"}):
        tokens = tree.below(head, without)
        if len(tokens) <= _MAX_PHRASE_TOKENS:
            break
    return tokens


def _subject(tree: Tree, verb: int) -> int | None:
    """The verb's own subject, or the one that it shares or that its 'which' stands for."""
    passage = tree.passage
    for token in (verb, *tree.ancestors(verb)):
        own = [s for s in tree.children(token, SUBJECTS) if passage.tags[s] not in ("WDT", "WP")]
        if own:
            return own[0]
        if passage.relations[token] in ("relcl", "acl"):
            return passage.heads[token]
    return None


def _antecedent(tree: Tree, pronoun: int) -> int | None:
    """The nearest earlier subject, in this sentence or the last, if it agrees with the pronoun."""
    passage = tree.passage
    word, start = passage.words[pronoun].lower(), passage.sentence_around([pronoun]).start
    earlier = range(passage.sentence_around([max(0, start - 1)]).start, pronoun)
    for token in reversed(earlier):
        is_main = passage.relations[passage.heads[token]] == "ROOT"
        if passage.relations[token] in SUBJECTS and is_main and passage.tags[token][:2] == "NN":
            is_person = passage.entities[token].endswith("PERSON")
            is_plural = passage.tags[token].endswith("S")
            agrees = is_person if word in _PERSONAL else not is_person
            return token if agrees and is_plural == word.startswith("the") else None
    return None


def _named(tree: Tree, head: int | None) -> list[int]:
    """The phrase, with what its pronoun stands for."""
    tokens = [] if head is None else _phrase(tree, head)
    for token in tokens:
        is_pronoun = tree.passage.words[token].lower() in _THIRD_PERSON
        if is_pronoun and (antecedent := _antecedent(tree, token)) is not None:
            return tokens + _phrase(tree, antecedent)
    return tokens


def choose_auxiliary(tree: Tree, answer: Span) -> list[list[int]]:
    """Different sets of tokens for one answer, the likeliest to give a good question first.

    The first is the answer's clause: its verb, subject and object, and the nouns that lead from
    the verb to the answer. Others swap in the subject's apposition, or add a circumstance.
    """
    passage = tree.passage
    inside = passage.covering(answer)
    root = tree.root_of(inside)
    path = []
    for token in tree.ancestors(root):
        path.append(token)
        if tree.is_verb(token) and passage.relations[token] != "amod":
            break
    verb = path[-1] if path else root

    def content(tokens: Iterable[int]) -> list[int]:
        """As in training: content words, each with its whole entity, and never the answer."""
        words = (t for t in tokens if passage.is_content(t) and t not in inside)
        words = (t for t in words if passage.words[t].lower() not in _EMPTY)
        return sorted({t for token in words for t in passage.entity_around(token)} - {*inside})

    def beside(relations: frozenset[str]) -> list[list[int]]:
        others = [c for c in tree.children(verb, relations) if c != root and c not in path]
        return [_phrase(tree, child) for child in others]

    modifiers = {"compound", "amod", "poss", "nummod"}
    clause = [*path, *(t for n in path for c in tree.children(n, modifiers) for t in tree.below(c))]
    clause += [token for phrase in beside(_OBJECTS) for token in phrase]
    subject = _subject(tree, verb)
    who = _named(tree, subject)
    circumstances = [phrase for phrase in beside(_CIRCUMSTANCES) if content(phrase)]
    core = clause + who
    while circumstances and len(content(core)) < _ENOUGH_WORDS:
        core += circumstances.pop(0)
    # A clause that says too little by itself borrows from the one that it hangs on.
    for above in tree.ancestors(verb):
        if len(content(core)) < _ENOUGH_WORDS - 1:
            parts = tree.children(above, _OBJECTS | SUBJECTS)
            own = {verb, *tree.ancestors(verb)}
            core += [above, *(t for part in parts if part not in own for t in _phrase(tree, part))]

    appositions = [] if subject is None else tree.children(subject, {"appos"})
    options = [core, *(clause + _phrase(tree, other) for other in appositions)]
    options += [*(core + phrase for phrase in circumstances), clause + who, who, clause, []]
    return [list(tokens) for tokens in dict.fromkeys(tuple(content(o)) for o in options)]


def auxiliary_from(source: AuxSource, passage: Parsed, answer: Span, gold: list[int]) -> list[int]:
    if source == "chosen":
        return choose_auxiliary(Tree(passage), answer)[0]
    return gold if source == "gold" else []
