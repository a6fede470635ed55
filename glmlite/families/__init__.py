"""Links and families."""
