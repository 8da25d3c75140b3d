# The same under torch.compile, which fuses what lies between the products.
like: pytorch
elementwise_traffic: 0.651  # fitted
cast_traffic: 1.28  # fitted
call_time: 100 us  # guessed: as Megatron's
fused_loss: true  # published
