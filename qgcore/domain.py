"""A domain's entity phrases and clean-up list (Lamba and Hsu, III-D)."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from qgcore.config.params import Settings, read_yaml, validate

Span = tuple[int, int]


class Entities(Settings):
    statistical: bool
    patterns: dict[str, list[str]]

    @cached_property
    def phrases(self) -> frozenset[str]:
        return frozenset(phrase.lower() for group in self.patterns.values() for phrase in group)


class Cleanup(Settings):
    replacements: dict[str, str]

    @cached_property
    def _rules(self) -> tuple[re.Pattern[str], dict[str, str]]:
        lowered = {old.lower(): new for old, new in self.replacements.items()}
        choices = "|".join(map(re.escape, sorted(lowered, key=len, reverse=True))) or "(?!)"
        # Addresses such as info@example.com and example.info are not words.
        pattern = rf"(?<![\w@/])(?<!\w\.)(?a:{choices})(?![\w@/]|\.\w)"
        return re.compile(pattern, re.IGNORECASE), lowered

    def apply(self, text: str, spans: Sequence[Span] = ()) -> tuple[str, list[Span]]:
        """The cleaned text, and the spans moved to cover the same words in it."""
        if not self.replacements:
            return text, list(spans)
        pattern, lowered = self._rules
        edits: list[tuple[int, int, int]] = []

        def replace(match: re.Match[str]) -> str:
            new = lowered[match[0].lower()]
            edits.append((*match.span(), len(new)))
            return new[:1].upper() + new[1:] if match[0][0].isupper() else new

        def moved(offset: int, is_end: bool) -> int:
            shift = 0
            for start, end, length in edits:
                if start < offset < end:
                    return start + shift + (length if is_end else 0)
                if end <= offset:
                    shift += length - (end - start)
            return offset + shift

        cleaned = pattern.sub(replace, text)
        return cleaned, [(moved(start, False), moved(end, True)) for start, end in spans]


class Language(Settings):
    """All that is needed to prepare new text the way a model's training data was prepared."""

    pipeline: str
    entities: Entities
    cleanup: Cleanup


def read_cleanup(folder: Path) -> Cleanup:
    path = folder / "cleanup.yaml"
    return validate(Cleanup, read_yaml(path), f"{path}: top")


def read_entities(folder: Path) -> Entities:
    path = folder / "entities.yaml"
    return validate(Entities, read_yaml(path), f"{path}: top")
