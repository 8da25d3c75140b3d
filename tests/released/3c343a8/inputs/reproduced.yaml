# Written by collsim replay. One GPU stands for a worker, with its tensor group.
# The trace shows neither hardware nor model: these two are sized so that the transfers take the
# times that it shows. To try a larger scale, raise nodes and global_batch together.
cluster:
  nodes: 8
  node: {gpu: h100}
  network: {type: single_switch, bandwidth: 400 Gb/s}
training:
  model: {layers: 2, hidden: 2140, heads: 1, vocabulary: 1}
  gpu: {memory: 1 PiB}
  sequence_length: 2325
  flash_attention: true
  global_batch: 8
  parallelism: {pipeline: 2}
  sharding: zero1
  stage_times:
    - {forward: 1.602 ms, backward: 2.162 ms}
    - {forward: 3.307 ms, backward: 6.148 ms}
  optimizer_time: 21.26 ms  # with the rest of the step's fixed costs
faults:
  - {rank: 2, slowdown: 1.491}  # the trace's rank 5
