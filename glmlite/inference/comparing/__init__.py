"""Analysis of variance and deviance: a model's terms, and models against each other."""
