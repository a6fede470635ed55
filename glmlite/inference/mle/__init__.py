"""The likelihoods that users write for `mle`."""
