# Blackwell beside a Grace CPU.
like: b200
tuner:
  corrects_nvls_tree: false  # published
