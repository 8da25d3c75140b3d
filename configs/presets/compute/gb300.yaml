# One GPU of an NVIDIA GB300. It has GB200's peaks in these types, more power to sustain them,
# and twice the units for attention's exponentials.
like: gb200
# Published (Blackwell Ultra data sheet).
memory: 279 GiB
power: 1400 W
matrix_efficiency: 0.775  # fitted
attention_efficiency: 1  # fitted
