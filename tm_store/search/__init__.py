"""Finding units: the fuzzy index, look-ups and the concordance."""
