"""From a file's bytes to a framed face and its features."""
