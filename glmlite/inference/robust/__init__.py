"""Covariances that survive unequal variances and clustering."""
