"""Fit, calibrate, evaluate."""
