"""Any log-likelihood, from its values alone. Start at `maximise`."""
