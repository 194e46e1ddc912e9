"""An exact top-k index for word edit distance.

Two segments cannot be more similar than their shared tokens over the longer length. Postings give that
bound for every segment at once. Candidates are then scored in falling order of it, until it drops under
the k-th best similarity, so the answer is that of a full scan.
"""

from tm_store.index.fuzzy import FuzzyIndex
from tm_store.index.ranking import Hit

__all__ = ["FuzzyIndex", "Hit"]
