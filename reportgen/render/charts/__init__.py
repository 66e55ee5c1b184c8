"""A Chart becomes a Drawing: plain shapes and words, placed once for every format."""
