# One GPU of an NVIDIA GB300. Rates are nominal, in each direction.
nvlink:
  # Guessed: the NVLink 5 of GB200, 18 links of 50 GB/s.
  bandwidth: 900 GB/s
  # Guessed: as on GB200. This is one cable's; a path through a switch has two.
  latency: 0.4 us
pcie: {generation: 6}  # Published: the maker's data sheet.
