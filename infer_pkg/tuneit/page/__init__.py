"""Self-contained pages that show and play songs."""
