"""Question sets from any source, in one schema."""
