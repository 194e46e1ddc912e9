"""Training and evaluating models on the memories in the store."""
