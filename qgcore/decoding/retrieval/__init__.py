"""Decoding the retrieval models."""
