"""What `tuneit bench` measures."""
