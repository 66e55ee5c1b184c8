"""Parse one column: numbers, dates, labels, keys or scores. Every format and engine shares these."""
