"""Trains, exports and evaluates the models that tuneit runs."""
