"""Who is known: the stores and the search index."""
