"""Decoding T5."""
