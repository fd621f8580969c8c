"""The shipped model folder, installed as a package so that it travels in the wheel."""
