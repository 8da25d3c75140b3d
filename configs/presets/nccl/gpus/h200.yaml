# The same chip as H100, with more memory.
like: h100
