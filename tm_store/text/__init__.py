"""Text as the trade reads it: segments, codes, tokens, sentences, terms and languages."""
