"""Work on whole documents: analysis, pre-translation and checking."""
