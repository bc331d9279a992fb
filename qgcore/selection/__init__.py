"""What to ask about: answers and auxiliary words, chosen from a parse with no question."""
