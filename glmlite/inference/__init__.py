"""Tests, intervals, prediction, influence and selection, written once for every fit."""
