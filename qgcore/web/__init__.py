"""The page and JSON API of `qg serve`, which docs/review.md describes."""
