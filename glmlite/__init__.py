"""R's modelling workflow in Python."""
