"""The pretrained translator under the adapter: its layers, and readers for T5 and Marian weights."""
