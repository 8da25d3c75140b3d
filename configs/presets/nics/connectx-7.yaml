# NVIDIA ConnectX-7. Published: its data sheet.
bandwidth: 400 Gb/s
