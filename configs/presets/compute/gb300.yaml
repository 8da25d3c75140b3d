# One GPU of an NVIDIA GB300. Guessed: in these types it computes as GB200 does.
like: gb200
# Published (Blackwell Ultra data sheet).
memory: 279 GiB
