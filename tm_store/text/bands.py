"""The bands that match scores are priced and reported in."""

from typing import Literal, get_args

Band = Literal["101", "100", "repetitions", "95-99", "85-94", "75-84", "50-74", "new"]
BANDS: tuple[Band, ...] = get_args(Band)
LOWEST_FUZZY = 50
LOWEST_VARIANT = 95  # of a match that differs only in tags, numbers and the like
USUAL_FLOOR = 75  # of a pre-translation

_FLOORS: dict[Band, int] = {
    "101": 101,
    "100": 100,
    "95-99": LOWEST_VARIANT,
    "85-94": 85,
    "75-84": 75,
    "50-74": LOWEST_FUZZY,
}


def band_of(score: int) -> Band:
    return next((band for band, floor in _FLOORS.items() if score >= floor), "new")
