"""TM-LevT's network, its vocabulary and inputs, and the folder that holds a trained one."""
