# Measured over predicted time under library nccl, as ./dev fit --write finds it (docs/accuracy.md).
all_reduce:
  one_domain: {small: [0.78, 1.10], medium: [0.89, 1.39], large: [0.95, 1.14]}
  up_to_8: {small: [0.66, 1.15], medium: [0.74, 1.41], large: [0.90, 1.27]}
  more: {small: [0.67, 1.21], medium: [0.77, 1.46], large: [0.82, 1.31]}
other_rings:
  one_domain: {small: [0.79, 1.10], medium: [0.85, 1.53], large: [0.91, 1.09]}
  up_to_8: {small: [0.66, 1.21], medium: [0.77, 1.46], large: [0.90, 1.27]}
  more: {small: [0.67, 1.21], medium: [0.77, 1.46], large: [0.82, 1.44]}
send_recv:
  one_domain: {small: [0.73, 1.10], medium: [0.72, 1.37], large: [0.89, 1.10]}
  up_to_8: {small: [0.66, 1.21], medium: [0.77, 1.46], large: [0.90, 1.27]}
  more: {small: [0.67, 1.21], medium: [0.77, 1.46], large: [0.82, 1.44]}
