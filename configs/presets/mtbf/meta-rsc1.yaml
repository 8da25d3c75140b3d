# Published: 6.5 failures per thousand node-days, from all causes, on 16,000 A100s
# (Kokolis et al., arXiv:2410.21680).
node: 153.8 days
