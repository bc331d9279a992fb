"""transformers, and peft for LoRA. Both get bfloat16 where the processor has it."""

from tempfile import TemporaryDirectory

import torch
import transformers

from benchmarks.worker import Job, Round

_BATCH_SIZE = 16


def training(job: Job) -> Round:
    """Seq2SeqTrainer with dynamic padding and batches grouped by length."""
    settings, scratch = job["model"], TemporaryDirectory()
    model = transformers.T5ForConditionalGeneration.from_pretrained(
        job["base"], dropout_rate=settings["dropout"]
    )
    if rank := settings["lora_rank"]:
        from peft import LoraConfig, get_peft_model

        alpha = rank * settings["lora_scale"]
        adapter = LoraConfig(
            task_type="SEQ_2_SEQ_LM", r=rank, lora_alpha=alpha, target_modules="all-linear"
        )
        model = get_peft_model(model, adapter)
    arguments = transformers.Seq2SeqTrainingArguments(
        scratch.name,
        per_device_train_batch_size=_BATCH_SIZE,
        num_train_epochs=1,
        train_sampling_strategy="group_by_length",
        optim="adamw_torch_fused",
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
        use_cpu=True,
        bf16=job["bfloat16"],
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(job["base"])
    collator = transformers.DataCollatorForSeq2Seq(tokenizer, model)
    trainer = transformers.Seq2SeqTrainer(model, arguments, collator, job["pairs"][:2])
    trainer.train()
    trainer.train_dataset = job["pairs"]

    def work(_kept: object = scratch) -> int:
        trainer.train()
        return len(job["pairs"])

    return work


def generation(job: Job) -> Round:
    """`generate` on batches sorted by length. A third of the job takes it long enough."""
    dtype = torch.bfloat16 if job["bfloat16"] else torch.float32
    model = transformers.T5ForConditionalGeneration.from_pretrained(job["merged"], dtype=dtype)
    tokenizer, decode = transformers.AutoTokenizer.from_pretrained(job["merged"]), job["decode"]
    prompts = sorted(job["prompts"], key=len)
    batches = [prompts[n : n + _BATCH_SIZE] for n in range(0, len(prompts), _BATCH_SIZE)]
    batches = batches[1::3]

    @torch.inference_mode()
    def generate(batch: list[str]) -> int:
        output = model.generate(
            **tokenizer(batch, padding=True, return_tensors="pt"),
            num_beams=decode["beam"],
            max_new_tokens=decode["max_tokens"],
            early_stopping=True,
        )
        return len(tokenizer.batch_decode(output, skip_special_tokens=True))

    generate(prompts[:1])
    return lambda: sum(map(generate, batches))
