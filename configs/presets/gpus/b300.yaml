# NVIDIA B300 SXM. Rates are nominal, in each direction.
nvlink:
  # Published: NVLink 5, as on B200 (HGX B300 data sheet).
  bandwidth: 900 GB/s
  # Guessed: as on GB200. This is one cable's; a path through a switch has two.
  latency: 0.4 us
pcie: {generation: 6}  # Published: the maker's data sheet.
