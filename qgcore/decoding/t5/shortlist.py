"""The pieces that a batch may write, as a CTranslate2 vocabulary map.

The output layer is two fifths of T5's decoder, and a question can use few of its pieces.
"""

from collections import defaultdict
from collections.abc import Sequence

from tokenizers import Tokenizer

MAP_FILE = "vmap.txt"
# With the mark of a word's start: 'invented' also allows 'invent', 'Invention' and 'inventor'.
_STEM_LENGTH = 5


def vocabulary_map(tokenizer: Tokenizer, common: Sequence[int]) -> str:
    """A line of pieces that are always allowed, then a line for each piece of the input."""
    pieces = [tokenizer.id_to_token(piece) or "" for piece in range(tokenizer.get_vocab_size())]
    by_stem = defaultdict(list)
    for piece in pieces:
        by_stem[piece.lower()[:_STEM_LENGTH]].append(piece)
    allowed = {"": [pieces[piece] for piece in common if piece < len(pieces)]}
    allowed |= {piece: by_stem[piece.lower()[:_STEM_LENGTH]] for piece in pieces}
    return "".join(f"{key}\t{' '.join(values)}\n" for key, values in allowed.items())
