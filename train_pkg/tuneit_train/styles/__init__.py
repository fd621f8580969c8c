"""What is fitted to each genre besides the network: its figures and its feel."""
