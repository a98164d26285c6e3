"""The report's computations, and its page."""
