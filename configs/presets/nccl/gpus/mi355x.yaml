# RCCL on MI355X. Guessed: as on MI300X, over its faster links.
like: mi300x
