# Published: 419 unexpected interruptions in 54 days on 16,384 H100s (arXiv:2407.21783, table 5).
gpu: 3301 days    # 268: faulty GPUs, their memories, processors and cooling, and silent corruption
nic: 126400 days  # 7
link: 75800 days  # 35, of switches and cables. Guessed: three cables a GPU
node: 1015 days   # the other 109, software among them
