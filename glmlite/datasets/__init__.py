"""The four small data sets of the two lectures."""
