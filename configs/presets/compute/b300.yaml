# NVIDIA B300 SXM. It has B200's peaks in these types. Guessed: so are its efficiencies.
like: b200
# Published (Blackwell Ultra data sheet).
memory: 270 GiB
power: 1100 W
