"""Cases, policies and payoffs, and the exact counts that every figure is made from."""
