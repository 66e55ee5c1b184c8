"""Whether cases and results hold over time, for all three documents."""
