"""Users' files: documents in as passages, and question-answer pairs in and out."""
