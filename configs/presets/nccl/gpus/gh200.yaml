# Hopper beside a Grace CPU.
like: h100
tuner:
  ll128_across_nodes: false  # guessed, from where the measured curves change protocol
