"""The fitting functions and their fits: thin methods that call downward."""
