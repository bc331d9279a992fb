"""Extractive question answering, which checks generated questions."""
