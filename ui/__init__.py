"""The browser editor. It reaches the backend only over the network."""
