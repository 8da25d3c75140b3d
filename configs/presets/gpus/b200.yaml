# NVIDIA B200 SXM. Rates are nominal, in each direction: the advertised 1.8 TB/s adds both.
nvlink:
  # Published: NVLink 5, 18 links of 50 GB/s (Bekman, Machine Learning Engineering).
  bandwidth: 900 GB/s
  # Guessed: as on GB200. This is one cable's; a path through a switch has two.
  latency: 0.4 us
pcie: {generation: 5}  # Published: the maker's data sheet.
