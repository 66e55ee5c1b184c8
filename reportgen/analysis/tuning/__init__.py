"""Choosing a policy for a payoff, and estimating what that choice earns on new cases."""
