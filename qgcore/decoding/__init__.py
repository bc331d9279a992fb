"""From a stored model to ranked questions: one module for each family."""
