# NVIDIA H200 SXM. Rates are nominal, in each direction.
nvlink:
  # Published: NVLink 4, 18 links of 25 GB/s (Bekman, Machine Learning Engineering).
  bandwidth: 450 GB/s
  # Guessed: as on H100, whose NVLink it has. This is one cable's; a path through a switch has two.
  latency: 0.4 us
pcie: {generation: 5}  # Published: the maker's data sheet.
