"""Work on whole documents: analysis, pre-translation and quality checks."""
