"""The decoders that a request may name. Apart from the schemas, so that `--help` need not load those."""

from typing import Literal, get_args

Decoder = Literal["sequential", "parallel", "copy"]
DECODERS: tuple[Decoder, ...] = get_args(Decoder)  # the first is the default
