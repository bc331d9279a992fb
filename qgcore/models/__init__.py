"""One package for each family of models, each with `settings.Model` and `learner.build`."""
