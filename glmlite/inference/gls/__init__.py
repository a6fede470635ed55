"""What only a gls fit has: a fitted covariance."""
