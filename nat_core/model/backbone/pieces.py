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
    every = [*range(len(pieces))]
    named = zip(pieces.id_to_piece(every), pieces.is_control(every), strict=True)
    unknown = pieces.unk_id()
    return Subwords(
        ids={piece: i for i, (piece, is_control) in enumerate(named) if not is_control and i != unknown},
        size=size or len(pieces),
        start=start,
        end=end,
        unknown=unknown,
        split=lambda text, side: pieces.encode(text, out_type=str),
    )
