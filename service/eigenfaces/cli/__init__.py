"""The command line. No maths."""
