"""The protocols that CAT tools already speak, over the one suggestion service."""
