"""The methods that fits share, in one mixin for each topic."""
