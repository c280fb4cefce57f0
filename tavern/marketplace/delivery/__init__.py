"""How an escrowed order reaches its seller, and its delivery comes back.

The seller takes it from its `queue`, or the platform `calls` the seller in the protocol of `http`,
`a2a` or `mcp`. Both move the order by `steps` alone, so escrow and deadlines know nothing of them.
"""
