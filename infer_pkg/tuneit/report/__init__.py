"""Pages and audio that show and play songs."""
