# The same NVLink as GB200.
like: gb200
