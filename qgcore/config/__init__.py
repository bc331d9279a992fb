"""Typed, strict views of params.yaml. Every value lives there; the code holds no defaults."""
