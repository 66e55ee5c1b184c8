"""The figures that only the decision memo prints. Start at analysis.py."""
