"""The decision memo, from its source to its files."""
