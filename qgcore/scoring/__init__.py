"""Metrics for generated questions. Nothing here imports torch or spaCy."""
