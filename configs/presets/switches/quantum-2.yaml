# NVIDIA Quantum-2, as the QM9700. Published: its data sheet.
ports: 64
bandwidth: 400 Gb/s
splits: 2  # the most slower ports that one becomes
transport: infiniband
sharp: true
