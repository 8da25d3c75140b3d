# Broadcom Tomahawk 5, as Arista's 7060X6-64PE. Published: Broadcom's BCM78900 product brief.
ports: 64
bandwidth: 800 Gb/s
splits: 4  # the most slower ports that one becomes
transport: roce
sharp: false
