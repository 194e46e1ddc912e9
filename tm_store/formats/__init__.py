"""Files of memories, glossaries and documents: `base` is their interface, and `registry` lists them."""
