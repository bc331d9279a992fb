"""Plain CTranslate2: int8, and a single-threaded worker on each core."""

from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer

from benchmarks.worker import Job, Round
from qgcore.shards import usable_cores


def generation(job: Job) -> Round:
    folder, decode = Path(job["merged"], "ctranslate2"), job["decode"]
    if not (folder / "model.bin").exists():
        converter = ctranslate2.converters.TransformersConverter(job["merged"])
        converter.convert(str(folder), quantization="int8", force=True)
    translator = ctranslate2.Translator(str(folder), inter_threads=usable_cores(), intra_threads=1)
    tokenizer = Tokenizer.from_file(str(folder.with_name("tokenizer.json")))

    def generate(prompts: list[str]) -> int:
        results = translator.translate_batch(
            [tokenizer.encode(text).tokens for text in prompts],
            max_batch_size=16,
            beam_size=decode["beam"],
            max_decoding_length=decode["max_tokens"],
        )
        pieces = (result.hypotheses[0] for result in results)
        return len([tokenizer.decode([*map(tokenizer.token_to_id, one)]) for one in pieces])

    generate(job["prompts"][:2])
    return lambda: generate(job["prompts"])
