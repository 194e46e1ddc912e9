"""The network face of Retouche: the edit stream over Socket.IO, and REST."""
