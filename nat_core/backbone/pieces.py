"""SentencePiece with its normaliser switched off."""

from pathlib import Path

from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2


def read_pieces(path: Path) -> SentencePieceProcessor:
    """The stock normaliser would turn `…` into three dots and add a space in front of every text."""
    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    model.ParseFromString(path.read_bytes())
    spec = model.normalizer_spec
    spec.name = "identity"
    spec.precompiled_charsmap = b""
    spec.add_dummy_prefix = False
    spec.remove_extra_whitespaces = False
    return SentencePieceProcessor(model_proto=model.SerializeToString())
