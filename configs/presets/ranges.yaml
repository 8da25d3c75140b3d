# Measured over predicted time under library nccl, as ./dev fit --write finds it (docs/accuracy.md).
all_reduce:
  one_domain: {small: [0.81, 1.30], medium: [0.87, 1.39], large: [0.87, 1.15]}
  up_to_8: {small: [0.37, 1.49], medium: [0.62, 1.50], large: [0.87, 1.27]}
  more: {small: [0.60, 1.49], medium: [0.72, 1.71], large: [0.81, 1.91]}
other_rings:
  one_domain: {small: [0.82, 1.16], medium: [0.80, 1.54], large: [0.87, 1.15]}
  up_to_8: {small: [0.36, 1.25], medium: [0.67, 1.74], large: [0.57, 1.31]}
  more: {small: [0.60, 1.49], medium: [0.72, 1.71], large: [0.87, 1.35]}
send_recv:
  one_domain: {small: [0.71, 1.15], medium: [0.61, 1.41], large: [0.85, 1.15]}
  up_to_8: {small: [0.60, 1.52], medium: [0.71, 1.63], large: [0.87, 1.33]}
  more: {small: [0.60, 1.49], medium: [0.72, 1.71], large: [0.82, 1.91]}
