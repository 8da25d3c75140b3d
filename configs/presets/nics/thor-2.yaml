# Broadcom Thor 2, as the P1400GD. Published: its data sheet.
bandwidth: 400 Gb/s
transport: roce  # alone
