"""Call a running service."""
