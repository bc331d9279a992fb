"""From a stored model to ranked questions: one package for each family."""
