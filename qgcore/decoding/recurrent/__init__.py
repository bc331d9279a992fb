"""Decoding the recurrent models."""
