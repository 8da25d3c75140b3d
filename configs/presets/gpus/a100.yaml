# NVIDIA A100 SXM. Rates are nominal, in each direction.
nvlink:
  # Published: NVLink 3, 12 links of 25 GB/s (Bekman, Machine Learning Engineering).
  bandwidth: 300 GB/s
  # Guessed: as on H100. This is one cable's; a path through a switch has two.
  latency: 0.4 us
pcie: {generation: 4}  # Published: the maker's data sheet.
