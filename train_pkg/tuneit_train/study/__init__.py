"""The listening study."""
