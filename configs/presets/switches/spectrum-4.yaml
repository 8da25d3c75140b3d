# NVIDIA Spectrum-4, as the SN5600. Published: its manual, "Data Interfaces".
ports: 64
bandwidth: 800 Gb/s
splits: 4  # the most slower ports that one becomes
transport: roce
sharp: false
