# NVIDIA ConnectX-8. Published: its data sheet.
bandwidth: 800 Gb/s
