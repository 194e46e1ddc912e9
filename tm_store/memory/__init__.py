"""Translation memories: storing, editing, importing and exporting units."""
