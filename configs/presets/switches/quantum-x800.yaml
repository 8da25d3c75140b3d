# NVIDIA Quantum-X800, as the Q3400. Published: its data sheet.
ports: 144
bandwidth: 800 Gb/s
splits: 1  # the most slower ports that one becomes
transport: infiniband
sharp: true
