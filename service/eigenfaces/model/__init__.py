"""What training produces, and its file format."""
