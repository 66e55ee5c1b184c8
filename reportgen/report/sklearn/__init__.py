"""Memos from scikit-learn's estimators, and a scorer for its model searches."""
