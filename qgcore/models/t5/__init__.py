"""T5, fine-tuned whole or through a LoRA adapter."""
