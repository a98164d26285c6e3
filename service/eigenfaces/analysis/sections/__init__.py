"""The ten sections: each turns computed results into words, charts, pictures and tables."""
