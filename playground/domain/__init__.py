"""Pure rules: states, the gate, and the shapes that the layers exchange. No I/O."""
