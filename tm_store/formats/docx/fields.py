"""Word's fields, which are spelt as loose marks among the runs: begin, instruction, separate, result, end."""

from collections.abc import Sequence
from dataclasses import replace

from tm_store.formats.docx.markup import markup_of
from tm_store.formats.docx.pieces import Piece, Role, Wrapper, field_name, is_computed, setting

#: Word's own limit. Deeper marks stay loose, which keeps the work linear.
_MAX_NESTING = 20


def fold_fields(pieces: Sequence[Piece]) -> list[Piece]:
    """Each whole field becomes one piece, or a wrapper around its result if that is to be translated.

    The marks of a field that runs on into other paragraphs, such as a table of contents, stay as they are.
    """
    folded: list[Piece] = []
    begins: list[int] = []
    for piece in pieces:
        folded.append(piece)
        mark = _mark(piece)
        if mark == "begin":
            begins.append(len(folded) - 1)
        elif mark == "end" and begins:
            begin = begins.pop()
            if len(begins) < _MAX_NESTING and folded[begin].path == piece.path:
                folded[begin:] = _fold(folded[begin:])
    return folded


def _fold(field: Sequence[Piece]) -> list[Piece]:
    path = field[0].path
    depth = len(path)
    split = next((at + 1 for at, piece in enumerate(field) if _mark(piece) == "separate"), len(field))
    head, result = field[:split], field[split:-1]
    instruction = "".join([p.element.text for p in head if p.element and p.element.name == "instrText"])

    def markup(pieces: Sequence[Piece]) -> str:
        return markup_of([replace(piece, path=piece.path[depth:]) for piece in pieces], None)

    if is_computed(instruction, result):
        # An index entry has no result, so it is not a word of the sentence.
        role: Role = "mark" if instruction.split()[:1] in (["XE"], ["TC"], ["TA"]) else "word"
        ordered = any(piece.ordered and piece.name != "field" for piece in field)
        return [Piece(role, path, markup=markup(field), name="field", ordered=ordered)]
    if head[-1].path != path:
        return list(field)
    wrapper = Wrapper(field_name(instruction), markup(head), markup(field[-1:]))
    return [replace(piece, path=(*path, wrapper, *piece.path[depth:])) for piece in result]


def _mark(piece: Piece) -> str:
    return setting(piece.element, "fldCharType") if piece.element else ""
