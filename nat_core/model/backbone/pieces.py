"""SentencePiece with its normaliser switched off."""

from pathlib import Path

from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

from nat_core.model.backbone.architecture import Subwords

PIECES = "spiece.model"


def read_pieces(path: Path) -> SentencePieceProcessor:
    """Reads a model without its normaliser, which would turn `…` into dots and add a leading space."""
    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    model.ParseFromString(path.read_bytes())
    spec = model.normalizer_spec
    spec.name = "identity"
    spec.precompiled_charsmap = b""
    spec.add_dummy_prefix = False
    spec.remove_extra_whitespaces = False
    return SentencePieceProcessor(model_proto=model.SerializeToString())


def shared_subwords(path: Path, start: int, end: int, size: int | None = None) -> Subwords:
    """The subwords of a backbone whose one SentencePiece model cuts both languages and gives the ids."""
    pieces = read_pieces(path)
    spelling = (i for i in range(len(pieces)) if not (pieces.is_control(i) or pieces.is_unknown(i)))
    return Subwords(
        ids={pieces.id_to_piece(i): i for i in spelling},
        size=size or len(pieces),
        start=start,
        end=end,
        unknown=pieces.unk_id(),
        split=lambda text, side: pieces.encode(text, out_type=str),
    )
