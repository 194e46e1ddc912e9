"""TM-LevT: the model that repairs a match, with its trainer and its scores. No SQL and no Flask."""
