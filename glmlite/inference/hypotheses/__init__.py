"""Linear hypotheses about the coefficients, tested together or one by one."""
