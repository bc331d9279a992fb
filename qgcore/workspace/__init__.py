"""A workspace is a git and DVC repository that holds the pipeline, its params and its data."""
