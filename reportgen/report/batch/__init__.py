"""Many memos in one run."""
