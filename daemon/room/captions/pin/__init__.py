"""The pinned instruction: the latest dose, kept in view after its rows have rolled away."""
