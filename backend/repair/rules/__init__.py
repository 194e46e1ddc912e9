"""Rules that repair a match by comparing the two sources, with no model and in any pair of languages."""

from backend.repair.rules.conventions import localise
from backend.repair.rules.patch import Patched, apply_rules

__all__ = ["Patched", "apply_rules", "localise"]
