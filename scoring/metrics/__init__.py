"""The metrics as pure functions of arrays. docs/protocol.md defines them."""
