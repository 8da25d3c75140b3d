# NVIDIA H100 SXM. Rates are nominal, in each direction.
nvlink:
  # Published: NVLink 4, 18 links of 25 GB/s (Bekman, Machine Learning Engineering).
  bandwidth: 450 GB/s
  # Published: about 0.8 us one way (arXiv:2504.09014), over the two cables of a switched path.
  latency: 0.4 us
pcie: {generation: 5}  # Published: the maker's data sheet.
