# One GPU of an NVIDIA GB200. Rates are nominal, in each direction: the advertised 1.8 TB/s adds both.
nvlink:
  # Published: NVLink 5, 18 links of 50 GB/s (Bekman, Machine Learning Engineering).
  bandwidth: 900 GB/s
  # Published: about 0.8 us one way (arXiv:2607.16100), over the two cables of a switched path.
  latency: 0.4 us
pcie: {generation: 5}  # Published: the maker's data sheet.
