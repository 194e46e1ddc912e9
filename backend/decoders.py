"""The decoders that a request may name. Apart from the schemas, so that `--help` need not load those."""

from typing import Literal, get_args

Decoder = Literal["sequential", "parallel", "memory", "copy"]
DECODERS: tuple[Decoder, ...] = get_args(Decoder)  # the first is the default where there is a model
MEMORY: Decoder = "memory"  # and this where there is none
DECODER_HELP = "default: sequential, or memory in a pair with no model; copy leaves matches raw"
