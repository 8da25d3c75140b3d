# The same processor and links as MI300X.
like: mi300x
