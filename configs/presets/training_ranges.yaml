# Measured over predicted step time, as ./dev fit-training --write finds it (docs/training.md).
dense: [0.90, 1.34]
experts: [0.66, 1.17]
at_a_site: [0.87, 1.14]
