"""Folders, zips, tables and matrices as labelled pictures."""
