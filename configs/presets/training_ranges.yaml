# Measured over predicted step time, as ./dev fit-training --write finds it (docs/training.md).
dense: [0.87, 1.17]
experts: [0.67, 1.21]
