# Published: 2.34 failures per thousand node-days, from all causes, on 8,000 A100s
# (Kokolis et al., arXiv:2410.21680).
node: 427.4 days
