"""From an analysed song to a new arrangement."""
