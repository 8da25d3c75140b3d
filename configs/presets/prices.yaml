# ILLUSTRATIVE: round guesses of the right size, and nobody's quote. Before you decide anything, put
# your own figures in a copy of this file and name it under `prices:`.
gpus:                                      # one GPU, with the NVLink inside its node
  a100: {cost: 15000, power: 400 W}
  h100: {cost: 28000, power: 700 W}
  h200: {cost: 32000, power: 700 W}
  gh200: {cost: 35000, power: 700 W}
  b200: {cost: 45000, power: 1000 W}
  b300: {cost: 52000, power: 1100 W}
  gb200: {cost: 45000, power: 1200 W}
  gb300: {cost: 52000, power: 1400 W}
  mi300x: {cost: 18000, power: 750 W}
  mi325x: {cost: 22000, power: 1000 W}
  mi355x: {cost: 30000, power: 1400 W}
gpu: {cost: 25000, power: 700 W}           # one of no listed model
node: {cost: 30000, power: 2000 W}         # the host: CPUs, memory, disks and fans
rack_nvlink: {cost: 4000, power: 150 W}    # for each GPU of an NVLink domain of several nodes

speed: 400 Gb/s                            # of the next three, which scale with their own
nic: {cost: 1500, power: 25 W}
switch_port: {cost: 350, power: 8 W}       # in use
optic: {cost: 500, power: 9 W}             # one at each end of a cable

switch: {cost: 8000, power: 250 W}         # without its ports
sharp: {cost: 3000, power: 30 W}           # more, for a switch that reduces
cable: {cost: 100, power: 0 W}

ethernet:                                  # where the transport is not InfiniBand
  switch: {cost: 5000, power: 250 W}
  switch_port: {cost: 200, power: 6 W}

# Whole, without optics. Power is the maker's typical figure with passive cables, as recalled.
switches:
  quantum-2: {cost: 32000, power: 747 W}        # QM9700
  quantum-x800: {cost: 130000, power: 2900 W}   # Q3400
  spectrum-4: {cost: 45000, power: 940 W}       # SN5600
  tomahawk-5: {cost: 30000, power: 640 W}       # Arista 7060X6-64PE
nics:                                           # their power is a guess
  connectx-7: {cost: 1500, power: 25 W}
  connectx-8: {cost: 2500, power: 50 W}
  thor-2: {cost: 1100, power: 15 W}

lifetime: 5 years
electricity: 0.08                          # a kWh
pue: 1.25
