torchrun pretrain_gpt.py --num-layers $(cat depth) --hidden-size 64 --num-attention-heads 4 --seq-length 8 --micro-batch-size 1
