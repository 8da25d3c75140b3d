# AMD Instinct MI325X: MI300X's processor, with more memory and power.
like: mi300x
# Published (data sheet).
memory: 256 GiB
memory_bandwidth: 6000 GB/s
power: 1000 W
