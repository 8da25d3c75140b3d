# Measured over predicted time under library nccl, as ./dev fit --write finds it (docs/accuracy.md).
all_reduce:
  one_domain: {small: [0.80, 1.15], medium: [0.91, 1.33], large: [0.95, 1.14]}
  up_to_8: {small: [0.66, 1.14], medium: [0.77, 1.37], large: [0.91, 1.27]}
  more: {small: [0.66, 1.21], medium: [0.77, 1.48], large: [0.82, 1.31]}
other_rings:
  one_domain: {small: [0.80, 1.10], medium: [0.85, 1.53], large: [0.91, 1.09]}
  up_to_8: {small: [0.66, 1.20], medium: [0.78, 1.48], large: [0.91, 1.27]}
  more: {small: [0.66, 1.21], medium: [0.77, 1.48], large: [0.82, 1.45]}
send_recv:
  one_domain: {small: [0.73, 1.10], medium: [0.72, 1.38], large: [0.88, 1.10]}
  up_to_8: {small: [0.66, 1.20], medium: [0.78, 1.48], large: [0.91, 1.27]}
  more: {small: [0.66, 1.21], medium: [0.77, 1.48], large: [0.82, 1.45]}
