"""Scores in plain words."""

from backend.testbed.scoring import Score
from nat_core.evaluation.metrics import LABELS
from nat_core.evaluation.significance import MIN_SEGMENTS


def comparison(score: Score) -> str:
    """Of a system with its baseline, by every metric."""
    parts = (
        f"{LABELS[name]} {found.difference:+.{4 if name == 'comet' else 2}f}, {found.verdict}"
        for name, found in score.differences.items()
    )
    return f"{score.system} against {score.baseline}: {'; '.join(parts)}."


def verdict(score: Score) -> str:
    """Better or worse only if BLEU and chrF both say so, as when a trained model is judged."""
    bleu, chrf = (score.differences[name].verdict for name in ("bleu", "chrf"))
    return bleu if bleu == chrf else "inconclusive"


def gain(repair: Score, raw: Score, subject: str) -> list[str]:
    """What `subject` gains over the raw match, on segments that all have one."""
    headline = {
        "better": f"{subject} helps on this memory.",
        "worse": f"{subject} does worse than the raw match on this memory.",
        "inconclusive": f"Whether {subject[0].lower()}{subject[1:]} helps on this memory is inconclusive: "
        + (
            f"it takes at least {MIN_SEGMENTS} segments to tell."
            if repair.segments < MIN_SEGMENTS
            else "BLEU and chrF do not both show a difference that is more than chance."
        ),
    }[verdict(repair)]
    new, old, bleu = repair.figures, raw.figures, repair.differences["bleu"]
    sure = repair.segments >= MIN_SEGMENTS
    interval = f" (the gain lies between {bleu.low:+.1f} and {bleu.high:+.1f}, 95% sure)" if sure else ""
    edits = (
        f" It leaves {new['ter']:.0f} edits to make in every 100 words, where the raw match leaves "
        f"{old['ter']:.0f}."
        if "ter" in new
        else ""
    )
    return [
        headline,
        f"On {counted(repair.segments, 'segment')} with a fuzzy match, BLEU goes from {old['bleu']:.1f} to "
        f"{new['bleu']:.1f}{interval}.{edits} Of these matches, it makes {new.get('better', 0):.0f}% clearly "
        f"better and {new.get('worse', 0):.0f}% clearly worse.",
    ]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
