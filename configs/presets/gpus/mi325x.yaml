# AMD Instinct MI325X; `nvlink` stands for Infinity Fabric. Rates are nominal, in each direction.
interconnect: mesh
nvlink:
  # Published: 7 links of 64 GB/s, one to each peer (the maker's data sheet).
  bandwidth: 448 GB/s
  mesh_link_bandwidth: 64 GB/s
  # Guessed: as one of H100's cables.
  latency: 0.4 us
pcie: {generation: 5}  # Published: the maker's data sheet.
