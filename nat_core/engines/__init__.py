"""What runs the model for the edit loop: torch, int8 on a CPU, or CUDA graphs."""
