"""What a preset changes in the memo: page one, and sections of its own."""
