"""The HTTP service. No maths."""
