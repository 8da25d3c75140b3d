#!/bin/bash
#SBATCH --nodes=4

# A small mixture of experts. Don't run it.
export GPUS_PER_NODE=8
TP=${TP:-2}
BATCH=$((4 * GPUS_PER_NODE * $SLURM_NNODES))
MASTER=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)

MODEL_ARGS=(
  --num-layers 8 --hidden-size 1024 --num-attention-heads 16
  --group-query-attention --num-query-groups 4
  --swiglu --ffn-hidden-size 2816
  # --fp8-format hybrid
  --num-experts 8 --moe-grouped-gemm --moe-layer-freq "([0]*2+[1]*6)"
  --vocab-size 32000 --untie-embeddings-and-output-weights
)
LAYOUT="--tensor-model-parallel-size $TP \
  --pipeline-model-parallel-size 2 \
  --expert-model-parallel-size 4 --sequence-parallel"
LOGGING="--log-interval 1"
if [ -n "$WANDB_API_KEY" ]; then
  LOGGING="$LOGGING --wandb-project moe"
fi

srun torchrun --nnodes $SLURM_NNODES --nproc_per_node=$GPUS_PER_NODE --master_addr $MASTER \
  pretrain_gpt.py "${MODEL_ARGS[@]}" $LAYOUT $LOGGING \
  --moe-token-dispatcher-type alltoall --use-distributed-optimizer \
  --bf16 --micro-batch-size 1 --global-batch-size $BATCH --seq-length 512 "$@" 2>&1 | tee train.log
