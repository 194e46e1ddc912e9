"""The first two edits of a round, which both decoders share: delete, then open slots."""

from nat_core.decoding.job import Jobs
from nat_core.decoding.runtime import EncoderOutput

Gaps = dict[int, list[int]]  # by row: the slots before each token, and after the last


def delete(encoder_output: EncoderOutput, jobs: Jobs, above: float) -> Gaps:
    """Deletes what the delete head doubts, and what is stale. Returns the gaps that the same pass foresaw."""
    foreseen: Gaps = {}
    read = {row: job.unjudged or job.draft.cells for row, job in jobs.items() if not job.cancelled}
    drafted = {row: jobs[row].ids_of(cells) for row, cells in read.items() if cells}
    for row, prediction in encoder_output.predict_edits(drafted).items():
        job = jobs[row]
        judged, job.unjudged = dict(zip(read[row], prediction.deletions, strict=True)), []
        for cell, p in judged.items():
            cell.p = min(cell.p, 1 - p)
        doomed = {cell: judged[cell] for cell in job.draft.cells if judged[cell] > above and not cell.locked}
        job.draft.delete(doomed | job.stale())
        before = dict(zip(judged, prediction.gaps, strict=False))
        foreseen[row] = [*(before[cell] for cell in job.draft.cells), prediction.gaps[-1]]
        if job.draft.round == 1:
            job.first_deletion, job.first_deleted = prediction.deletions, {*job.draft.deleted}
    return foreseen


def open_slots(encoder_output: EncoderOutput, jobs: Jobs, foreseen: Gaps | None = None) -> None:
    """Opens the slots that the placeholder head asks for. Rows whose gaps are `foreseen` need no pass."""
    known = foreseen or {}
    drafted = {row: job.ids for row, job in jobs.items() if not job.cancelled and row not in known}
    for row, gaps in (
        known | {row: prediction.gaps for row, prediction in encoder_output.predict_edits(drafted).items()}
    ).items():
        draft = jobs[row].draft
        room, sizes = max(0, jobs[row].max_length - len(draft.cells)), {}
        for at, size in enumerate(gaps if draft.cells else [max(1, gaps[0])]):
            sizes[at] = 0 if draft.is_sealed(at) else min(size, room)
            room -= sizes[at]
        draft.open(sizes)
