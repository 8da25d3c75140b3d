x-link: &link {bandwidth: "400 Gb/s", 'latency': 1 us}  # a comment
list:
  - <<: *link
    empty:
  - [1e9, 1_000, ~, "a\tb", !!str 1, {? k : v}]
text: |
  two
  lines
