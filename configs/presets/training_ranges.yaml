# Measured over predicted step time, as ./dev fit-training --write finds it (docs/training.md).
dense: [0.88, 1.43]
experts: [0.65, 1.22]
at_a_site: [0.88, 1.14]
