"""The endpoints, by subject. Each is one call into the engine."""
