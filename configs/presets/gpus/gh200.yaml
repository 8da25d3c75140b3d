# NVIDIA GH200, as on the boards of four without a switch. Rates are nominal, in each direction.
interconnect: mesh
nvlink:
  # Published: Hopper's NVLink 4, 18 links of 25 GB/s (Bekman, Machine Learning Engineering).
  bandwidth: 450 GB/s
  # Guessed: the 18 links are wired six to each of three peers, however many are in use.
  mesh_link_bandwidth: 150 GB/s
  # Guessed: as one of H100's cables.
  latency: 0.4 us
pcie: {generation: 5}  # Published: the maker's data sheet.
