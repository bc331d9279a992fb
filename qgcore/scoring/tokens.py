"""The one tokenisation that every reference-based metric sees."""

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

_TOKENIZER = Tokenizer13a()


def tokenize(text: str) -> list[str]:
    """Lower-cased 13a tokens, as sacreBLEU makes them. No token holds white space or "|||"."""
    return _TOKENIZER(text.lower().rstrip()).split()
