"""A linear fit's likelihood: its value, profiles and surfaces, and draws from it."""
