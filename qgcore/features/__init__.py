"""Everything that uses spaCy: parsing, auxiliary-word labels and word vectors."""
