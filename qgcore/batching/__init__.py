"""Grouping examples into batches that hold little padding."""
